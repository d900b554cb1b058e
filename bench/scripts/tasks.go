package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A task is a script, and what it must write to the file "out" or, if file is false, reply.
type task struct {
	name, code, want string
	file             bool
}

const orders, customers, notes = 2000, 200, 50

// An order's id is past 2^53, and odd, so that any rounding shows.
type order struct {
	id              int64
	customer, cents int
	state           string
}

// newWorld makes up the data. It returns the SQL that loads it, the files, and
// the tasks, whose answers are worked out here and not by any script.
func newWorld() (sql []string, files map[string]string, tasks []task) {
	random := rand.New(rand.NewPCG(1, 2))
	var values, asJSON, lateCSV, people, log, titles []string
	owed, total := make([]int, customers), 0
	for i := range orders {
		o := order{1<<60 + 2*int64(i) + 1, random.IntN(customers), 100 + random.IntN(90000), []string{"paid", "shipped", "late"}[random.IntN(3)]}
		values = append(values, fmt.Sprintf("(%d,%d,%d,'%s')", o.id, o.customer, o.cents, o.state))
		asJSON = append(asJSON, fmt.Sprintf(`{"id":%d,"customer":%d,"cents":%d,"state":%q}`, o.id, o.customer, o.cents, o.state))
		log = append(log, fmt.Sprintf("2026-03-01T10:%02d:%02dZ order %d is %s", i/60%60, i%60, o.id, o.state))
		if o.state == "late" {
			lateCSV = append(lateCSV, fmt.Sprintf("%d,%d", o.id, o.cents))
			owed[o.customer] += o.cents
		}
		total += o.cents
	}
	worst := 0
	for i := range customers {
		people = append(people, fmt.Sprintf(`{"id":%d,"name":"Customer %d","email":"c%d@example.com"}`, i, i, i))
		if owed[i] > owed[worst] {
			worst = i
		}
	}
	files = map[string]string{"customers.json": "[" + strings.Join(people, ",") + "]", "app.log": strings.Join(log, "\n"), "version": "v1.4.2"}
	for i := range notes {
		title := fmt.Sprintf("# Incident %d", i)
		files[fmt.Sprintf("note%d.md", i)] = title + "\n" + strings.Join(log[5*i:5*i+5], "\n")
		titles = append(titles, title)
	}
	sql = []string{"create table orders (id integer, customer integer, cents integer, state text)", "insert into orders values " + strings.Join(values, ",")}
	return sql, files, []task{
		{"SQL rows to a file", `const rows = await tools.db__read_query({query: "select * from orders"});
await tools.files__write_file({path: "out", content: JSON.stringify(rows)});
return rows.length`, "[" + strings.Join(asJSON, ",") + "]", true},
		{"Join two servers' results", `const [late, file] = await Promise.all([
  tools.db__read_query({query: "select * from orders where state = 'late'"}), tools.files__read_text_file({path: "customers.json"})]);
const owed = JSON.parse(file.content).map(c => [c.email, late.filter(o => o.customer === c.id).reduce((n, o) => n + o.cents, 0)]);
return owed.sort((a, b) => b[1] - a[1])[0]`, fmt.Sprintf(`["c%d@example.com",%d]`, worst, owed[worst]), false},
		{"A call for each of 50 items", `const notes = await Promise.all([...Array(50).keys()].map(i => tools.files__read_text_file({path: "note" + i + ".md"})));
await tools.files__write_file({path: "out", content: notes.map(n => n.content.split("\n")[0]).join("\n")});
return notes.length`, strings.Join(titles, "\n"), true},
		{"Filter rows into CSV", `const rows = await tools.db__read_query({query: "select id, cents from orders where state = 'late'"});
await tools.files__write_file({path: "out", content: rows.map(r => r.id + "," + r.cents).join("\n")});
return rows.length`, strings.Join(lateCSV, "\n"), true},
		{"A file into a knowledge graph", `const people = JSON.parse((await tools.files__read_text_file({path: "customers.json"})).content);
const made = await tools.memory__create_entities({entities: people.map(p => ({name: p.name, entityType: "customer", observations: [p.email]}))});
return made.entities.length`, fmt.Sprint(customers), false},
		{"Page through rows and add up", `let total = 0;
for (let at = 0; at < 2000; at += 200)
  for (const o of await tools.db__read_query({query: "select cents from orders limit 200 offset " + at})) total += o.cents;
return total`, fmt.Sprint(total), false},
		{"One small read", `return (await tools.files__read_text_file({path: "version"})).content`, "v1.4.2", false},
	}
}
