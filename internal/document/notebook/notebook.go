// Package notebook reads a Jupyter notebook: its prose, its code, and the text of its outputs.
package notebook

import (
	"cmp"
	"encoding/json"
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// ErrBroken reports JSON that is not whole, or not a notebook's.
var ErrBroken = errors.New("the notebook is damaged or cut short; download it again, or open it in Jupyter and save it")

// Document is a converted notebook.
type Document struct {
	Markdown string
	// Notes say what was left out.
	Notes []string
}

// file has the fields of format 4, and those of format 3 that differ.
type file struct {
	Cells      []cell
	Worksheets []struct{ Cells []cell }
	Metadata   struct {
		Kernelspec   struct{ Language string }
		LanguageInfo struct{ Name string } `json:"language_info"`
	}
}

type cell struct {
	Type          string `json:"cell_type"`
	Source, Input text
	Language      string
	Level         int
	Outputs       []output
}

type output struct {
	Type          string `json:"output_type"`
	Text          text
	Data          map[string]text
	Ename, Evalue string
	Traceback     []string
}

// text is stored as a string or as a list of lines. Other JSON is kept as it is.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var lines []string
	switch {
	case data[0] == '"': // as an image of megabytes is, which need not be checked twice
		*t = text(gjson.ParseBytes(data).Str)
	case json.Unmarshal(data, &lines) == nil:
		*t = text(strings.Join(lines, ""))
	default:
		*t = text(data)
	}
	return nil
}

// Is tells a notebook from other JSON.
func Is(source string) bool {
	return strings.Contains(source, `"nbformat"`) && gjson.Valid(source) && gjson.Get(source, "nbformat").Int() > 0 &&
		(gjson.Get(source, "cells").IsArray() || gjson.Get(source, "worksheets").IsArray())
}

type writer struct {
	style     markdown.Options
	blocks    []string
	hadImages bool
}

// Convert reads a notebook. Its only error is [ErrBroken].
func Convert(source string, style markdown.Options) (Document, error) {
	var f file
	if json.Unmarshal([]byte(source), &f) != nil {
		return Document{}, ErrBroken
	}
	for _, sheet := range f.Worksheets {
		f.Cells = append(f.Cells, sheet.Cells...)
	}
	w := writer{style: style}
	for _, c := range f.Cells {
		w.cell(c, cmp.Or(c.Language, f.Metadata.LanguageInfo.Name, f.Metadata.Kernelspec.Language))
	}
	doc := Document{Markdown: strings.Join(slices.DeleteFunc(w.blocks, func(b string) bool { return b == "" }), "\n\n")}
	if w.hadImages {
		doc.Notes = []string{"the notebook's embedded images are left out"}
	}
	return doc, nil
}

func (w *writer) cell(c cell, language string) {
	source := string(cmp.Or(c.Source, c.Input))
	switch c.Type {
	case "markdown":
		w.add(w.prose(source))
	case "heading":
		w.add(strings.Repeat("#", min(max(c.Level, 1), 6)) + " " + source)
	case "code":
		w.add(w.code(source, language))
	default:
		w.add(w.code(source, ""))
	}
	var shown []string
	for i := 0; i < len(c.Outputs); i++ {
		o := c.Outputs[i]
		if o.Type == "stream" { // which arrives in pieces
			var all strings.Builder
			for all.WriteString(string(o.Text)); i+1 < len(c.Outputs) && c.Outputs[i+1].Type == "stream"; i++ {
				all.WriteString(string(c.Outputs[i+1].Text))
			}
			o.Text = text(all.String())
		}
		if block := w.output(o); block != "" {
			shown = append(shown, block)
		}
	}
	if len(shown) > 0 {
		w.add("Output:\n\n" + strings.Join(shown, "\n\n"))
	}
}

func (w *writer) add(block string) { w.blocks = append(w.blocks, strings.Trim(block, "\r\n")) }

// output takes the richest form that is text.
func (w *writer) output(o output) string {
	for kind := range o.Data {
		w.hadImages = w.hadImages || strings.HasPrefix(kind, "image/")
	}
	if prose := cmp.Or(o.Data["text/markdown"], o.Data["text/latex"]); prose != "" && o.Data["text/html"] == "" {
		return w.prose(string(prose))
	}
	if page := w.render(string(o.Data["text/html"])); page != "" {
		return page
	}
	failure := strings.Join(o.Traceback, "\n")
	if o.Ename != "" && !strings.Contains(failure, o.Ename) {
		failure = strings.TrimSpace(failure + "\n" + o.Ename + ": " + o.Evalue)
	}
	return w.code(onTerminal(cmp.Or(failure, string(cmp.Or(o.Text, o.Data["application/json"], o.Data["text/plain"])))), "")
}

func (w *writer) render(page string) string {
	return markdown.Analyze(dom.Parse(page)).Markdown(w.style)
}

func (w *writer) code(source, language string) string {
	return w.render(`<pre data-lang="` + html.EscapeString(language) + `">` + html.EscapeString(source) + "</pre>")
}

var embedded = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`data:image/[\w.+-]+;base64,[\w+/=\r\n]+|\(attachment:[^)\n]*`)
})

// prose is Markdown already, and loses only the bytes of its images.
func (w *writer) prose(source string) string {
	return embedded().ReplaceAllStringFunc(source, func(image string) string {
		w.hadImages = true
		return image[:strings.IndexAny(image, "da")] // the bracket, if any
	})
}

var colour = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })

// onTerminal returns what is left on the screen: no colours, and only the last state of a progress bar.
func onTerminal(printed string) string {
	lines := strings.Split(colour().ReplaceAllString(printed, ""), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = strings.ReplaceAll(line[strings.LastIndexByte(line, '\r')+1:], "\b", "")
	}
	return strings.Join(lines, "\n")
}
