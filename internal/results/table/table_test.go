package table

import (
	"strings"
	"testing"
)

// describe gives each table's columns and its last row.
func describe(tables []*Table) string {
	var all []string
	for _, t := range tables {
		all = append(all, strings.Join(t.Columns, ",")+" → "+strings.Join(t.Cells(t.Len()-1), ","))
	}
	return strings.Join(all, "; ")
}

func cases() map[string]string {
	five := func(row string) string { return strings.Repeat(row+"\n", 5) }
	psql := " id | note  | n \n----+-------+---\n" + five("  1 | a     | 2")
	mysql := "+----+------+\n| id | note |\n+----+------+\n" + five("|  1 | a    |") + "+----+------+\n"
	markdown := "| id | note |\n|:-|-|\n" + five("| 1 | a |")
	kubectl := "NAME    READY   NOMINATED NODE   AGE\n" + five("web-1   1/1     <none>           5d")
	csv := "sku,name,seats\n" + five("1,a,2")
	return map[string]string{
		psql + "  2 |       | 3\n(6 rows)\n":                 "id,note,n → 2,,3",
		psql + "  2 | a | b | 3\n":                           "id,note,n → 2,a | b,3",
		psql + "  2 | one  +| 3\n    | two   | \n":           "id,note,n → 2,one\ntwo,3",
		psql + "  2 | C++   | 3\n":                           "id,note,n → 2,C++,3",
		psql + "(5 rows)\n\n x | x \n---+---\n 7 | 8\n":      "id,note,n → 1,a,2; x,x_2 → 7,8",
		mysql + "5 rows in set\n":                            "id,note → 1,a",
		mysql + strings.ReplaceAll(mysql, "note", "name"):    "id,note → 1,a; id,name → 1,a",
		"# Found\r\n\r\n" + markdown + "| 2 | x \\| y |\r\n": "id,note → 2,x | y",
		markdown + "| - | - |\n":                             "id,note → -,-",
		markdown + "| 2 | a || b | c |\n":                    "id,note → ",
		markdown + "| k | v |\n|---|---|\n| 3 | 4 |":         "id,note → 1,a; k,v → 3,4",
		"a | b\n--|--\n" + five("1 | 2"):                     "a,b → 1,2",
		"┌───┬───┐\n│ a │ b │\n╞═══╪═══╡\n" + five("│ 1 │ x │\n│   │ y │\n├───┼───┤"):     "a,b → 1,x\ny",
		kubectl + "a-longer-name   0/1     <none>           1 (3m ago)\n":                 "NAME,READY,NOMINATED NODE,AGE → a-longer-name,0/1,<none>,1 (3m ago)",
		kubectl + "web-2           node-7           5d\n":                                 "NAME,READY,NOMINATED NODE,AGE → web-2,,node-7,5d",
		kubectl + "\nNAME   TYPE\nsvc    ClusterIP\n":                                     "NAME,READY,NOMINATED NODE,AGE → web-1,1/1,<none>,5d; NAME,TYPE → svc,ClusterIP",
		"Package Version\n------- -------\n" + five("pip     25.1") + "(5 rows affected)": "Package,Version → pip,25.1",

		"id|note\n" + five("1|a") + "(5 rows)\n":                                        "id,note → 1,a",
		strings.TrimSuffix(mysql, "+----+------+\n") + "|  2 | one +|\n|    | two  |\n": "id,note → 2,one\ntwo",
		" a │ b\n───┼───\n" + five(" 日本 | x │ 2"):                                       "a,b → 日本 | x,2",
		csv + "\ncity,people\nOslo,7\n":                                                 "sku,name,seats → 1,a,2; city,people → Oslo,7",
		csv + "\nOrders\nid,city,total\n3,Oslo,7":                                       "sku,name,seats → 1,a,2; id,city,total → 3,Oslo,7",
		csv + "batch,city,total\n3,Oslo,7":                                              "sku,name,seats → 1,a,2; batch,city,total → 3,Oslo,7",
		csv + "\n3,b,4\nN/A,c,N/A\n4,d,5":                                               "sku,name,seats → 4,d,5",
		"hash,name\n" + five("12,a") + "ab,b\n34,c":                                     "hash,name → 34,c",

		five("INFO  STARTED\nINFO  served a request"):             "",
		markdown + "a broken line\n" + five("| 1 | a |"):          "",
		markdown + strings.Repeat("Words about the table.\n", 99): "",
	}
}

func TestFind(t *testing.T) {
	for text, want := range cases() {
		if got := describe(Find(text)); got != want {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
	}
}

// FuzzFind checks that tables and their rows follow one another inside the text.
func FuzzFind(f *testing.F) {
	for text := range cases() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at := 0
		for _, table := range Find(text) {
			for _, next := range append(append([]int{table.Start}, table.Starts...), table.End) {
				if next < at || next > len(text) {
					t.Fatalf("%d follows %d", next, at)
				}
				at = next
			}
			for i := range table.Len() {
				table.Cells(i)
			}
		}
	})
}
