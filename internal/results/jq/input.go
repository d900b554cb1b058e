package jq

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/results/table"
)

// load reads the values of a stream, or the rows of a table.
func load(in io.Reader, input Input) ([]any, error) {
	if !input.Table {
		return decode(in)
	}
	var text strings.Builder
	_, err := io.Copy(&text, in)
	return rowsOf(table.Find(text.String())), err
}

func decode(in io.Reader) ([]any, error) {
	decoder := json.NewDecoder(in)
	decoder.UseNumber()
	var values []any
	for len(values) == 0 || decoder.More() {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// rowsOf returns the rows of one table, or those of several as an array each.
func rowsOf(tables []*table.Table) []any {
	all := make([]any, len(tables))
	for n, t := range tables {
		rows := make([]any, t.Len())
		for i := range rows {
			cells := t.Cells(i)
			row := make(map[string]any, len(cells))
			for column, cell := range cells {
				row[t.Name(column)] = cell
			}
			if cells == nil {
				row[table.Unsplit] = t.Row(i)
			}
			rows[i] = row
		}
		if len(tables) == 1 {
			return rows
		}
		all[n] = rows
	}
	return all
}

// fromText is the filter fromtext, which reads a string as a whole result would be read.
func fromText(input any, _ []any) any {
	text, _ := input.(string)
	doc := content.Detect(text)
	if doc.Tables != nil {
		return rowsOf(doc.Tables)
	}
	if doc.Tree == nil {
		return errors.New("fromtext needs a string that holds JSON, YAML, Python literals or a table")
	}
	values, err := decode(strings.NewReader(doc.Tree.Root().Raw()))
	switch {
	case err != nil:
		return err
	case doc.Tree.Stream:
		return values
	}
	return values[0]
}
