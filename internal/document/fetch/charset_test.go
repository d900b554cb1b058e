package fetch

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

const (
	inFrench   = "<p>Le héron pêche près de l’écluse, où l’eau est calme et peu profonde.</p>"
	inPolish   = "<p>Czapla łowi ryby w pobliżu śluzy, gdzie woda jest spokojna i płytka, a nikt jej nie przeszkadza, więc może stać długo.</p>"
	inRussian  = "<p>Цапля ловит рыбу возле шлюза, где вода спокойная и неглубокая, и никто ей не мешает.</p>"
	inJapanese = "<p>鷺は水門の近くで魚を捕ります。そこは水が静かで浅いので、長い間立っていることができます。</p>"
	inChinese  = "<p>苍鹭在水闸附近捕鱼，那里的水又平静又浅，所以它可以在一个地方站很长的时间。</p>"
	inKorean   = "<p>왜가리는 수문 근처에서 물고기를 잡습니다. 그곳은 물이 잔잔하고 얕아서 오래 서 있을 수 있습니다.</p>"
)

func encode(t *testing.T, label, text string) string {
	t.Helper()
	enc, err := htmlindex.Get(label)
	if err != nil {
		t.Fatal(err)
	}
	body, err := enc.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestText(t *testing.T) {
	meta := func(label string) string {
		return `<meta http-equiv=Content-Type content="text/html; charset=` + label + `">`
	}
	for name, c := range map[string]struct{ text, actual, header string }{
		"mark over header":       {"\ufeff" + inFrench, "utf-8", "koi8-r"},
		"header over meta":       {meta("windows-1251") + inRussian, "koi8-r", "koi8-r"},
		"meta over detection":    {meta("koi8-r") + "Да", "koi8-r", ""},
		"late meta":              {strings.Repeat("<link>", 900) + "<META CHARSET='koi8-r'>Да", "koi8-r", ""},
		"XML declaration":        {`<?xml version="1.0" encoding="koi8-r"?>Да`, "koi8-r", ""},
		"UTF-16 with a mark":     {"\ufeff" + inJapanese, "utf-16be", ""},
		"UTF-16 by header":       {inChinese, "utf-16be", "UTF-16BE"},
		"UTF-8 called UTF-16":    {inFrench, "utf-8", "utf-16"},
		"UTF-8 called Latin":     {meta("iso-8859-1") + inFrench, "utf-8", "iso-8859-1"},
		"Latin called UTF-8":     {meta("utf-8") + inFrench, "windows-1252", "utf-8"},
		"Shift_JIS called UTF-8": {inJapanese, "shift_jis", "utf-8"},
		"unknown label":          {inFrench, "windows-1252", "klingon"},
		"bare Polish":            {inPolish, "iso-8859-2", ""},
		"bare Russian":           {inRussian, "windows-1251", ""},
		"bare EUC-JP":            {inJapanese, "euc-jp", ""},
		"bare ISO-2022-JP":       {inJapanese, "iso-2022-jp", ""},
		"bare GBK":               {"<script>" + strings.Repeat("x();", 9000) + "</script>" + inChinese, "gbk", ""},
		"bare Korean":            {inKorean, "euc-kr", ""},
		"a word of Shift_JIS":    {"こんにちは", "shift_jis", ""},
		"one accent":             {"café", "windows-1252", ""},
		"one price":              {"<p>Größe: 5 m², 20 €</p>", "windows-1252", ""},
		"a stray zero":           {"<p>a\x00b</p>", "utf-8", ""},
		"empty":                  {"", "utf-8", ""},
	} {
		got, err := (&Resource{Body: encode(t, c.actual, c.text), Charset: c.header}).Text()
		if want := strings.TrimPrefix(c.text, "\ufeff"); err != nil || got != want {
			t.Errorf("%s: got %.150q, %v", name, got, err)
		}
	}
}

func TestTextKeepsUTF8AroundAStrayByte(t *testing.T) {
	if got, _ := (&Resource{Body: inFrench + "caf\xe9"}).Text(); got != inFrench+"caf\ufffd" {
		t.Errorf("got %q", got)
	}
}

func TestTextRefusesBinary(t *testing.T) {
	noise := make([]byte, 2000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for body, says := range map[string]string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR": "image/png",
		"PK\x03\x04" + inFrench:               "application/zip",
		string(noise):                         "binary",
		string(make([]byte, 100)):             "binary",
	} {
		_, err := (&Resource{Body: body}).Text()
		wantError(t, err, BadInput, says)
	}
}
