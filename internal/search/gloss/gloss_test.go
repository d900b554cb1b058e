package gloss

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"Eliminar las ramas":                   "delete las branch",
		"supprimez la base de données":         "delete la database",
		"PASSWÖRTER zurücksetzen":              "password reset",
		"Datenbankmigration":                   "database",
		"Fehlerprotokolle":                     "error log",
		"удали старые ветки в gitlab":          "delete old branch в gitlab",
		"gitlabでブランチを削除して":                     "gitlab で branch を delete して",
		"ﾌｧｲﾙ":                                 "file",
		"删除文件夹里的猫":                             "delete folder 里的猫",
		"파일을 삭제":                               "file 을 delete",
		"حذف الملفات":                          "delete file",
		"फ़ाइल हटाएं":                          "file delete",
		"listener listar":                      "listener list",
		"registro":                             "log/record",
		"\xff, 42":                             "42",
		"":                                     "",
		strings.Repeat("datei", maxTerm) + " ": strings.Repeat("datei", maxTerm),
	} {
		var got []string
		for _, w := range Read(text, func(word string) bool { return word == "listener" }) {
			got = append(got, cmp.Or(strings.Join(w.English, "/"), w.Text))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestEveryTermCanBeRead(t *testing.T) {
	for term, english := range meanings() {
		words := Read(strings.ReplaceAll(term, "_", " "), func(string) bool { return false })
		if len(words) != 1 || !slices.Equal(words[0].English, english) {
			t.Errorf("%s, for %v, is read as %v", term, english, words)
		}
	}
}
