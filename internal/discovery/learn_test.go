package discovery

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

type memoryRecords struct {
	values map[string][]byte
	err    error
}

func (m *memoryRecords) GetRecord(_ context.Context, owner, key string) ([]byte, error) {
	return m.values[owner+"/"+key], m.err
}

func (m *memoryRecords) PutRecord(_ context.Context, owner, key string, value []byte, _ time.Duration) error {
	m.values[owner+"/"+key] = value
	return m.err
}

// A habit is a catalogue, and records that outlast each engine.
type habit struct {
	*testing.T
	records *memoryRecords
	catalog *Catalog
	roles   policy.Roles
	caller  Caller
}

func learning(t *testing.T, test func(h habit)) {
	synctest.Test(t, func(t *testing.T) {
		test(habit{T: t, records: &memoryRecords{values: map[string][]byte{}}, caller: Caller{Owner: "ann"}, catalog: catalogOf(
			"hub create_issue Create an issue.", "hub delete_issue Delete an issue.", "hub list_issues List issues.",
			"desk create_ticket Create a ticket for a bug or an issue that a customer has met.", "mail send Send a letter.",
		)})
	})
}

func (h habit) view() *View {
	learner := &Learner{Records: h.records, Retention: 90 * 24 * time.Hour, Log: slog.New(slog.DiscardHandler)}
	return New(Config{Learner: learner, Roles: h.roles}).View(h.catalog, h.caller)
}

// use searches and then calls the tools, each time in a new engine.
func (h habit) use(times int, query string, tools ...string) {
	for range times {
		view := h.view()
		view.Search(h.Context(), Query{Text: query})
		for _, name := range tools {
			view.NoteSuccess(view.Lookup(name))
		}
		time.Sleep(time.Hour)
	}
}

func (h habit) first(query, want string) {
	h.Helper()
	if reply := h.view().Search(h.Context(), Query{Text: query}); len(reply.Tools) == 0 || reply.Tools[0].Name != want {
		h.Errorf("%q gave %s, want %s first", query, shape(reply), want)
	}
}

const ticket, issue = "desk__create_ticket", "hub__create_issue"

func TestThreeChoicesDecide(t *testing.T) {
	learning(t, func(h habit) {
		h.first("create an issue", issue)
		h.use(3, "create an issue", ticket)
		h.first("create an issue", ticket)
		h.first("Creating issues", ticket)
		h.first("add an issue for this bug", ticket)

		h.first("hub__create_issue", issue)
		h.first("create_issue", issue)
		h.first("create an issue on hub", issue)
		h.first("delete an issue", "hub__delete_issue")
		h.first("send a letter", "mail__send")

		h.use(20, "create an issue", ticket)
		h.use(3, "create an issue", "hub__list_issues")
		h.first("create an issue", "hub__list_issues")
	})
}

func TestWhatIsNoChoice(t *testing.T) {
	learning(t, func(h habit) {
		h.use(3, "create an issue", "hub__list_issues", issue)
		h.use(3, "create an issue", issue, ticket)
		h.use(3, "create an issue", "mail__send")
		h.first("create an issue", issue)
	})
	learning(t, func(h habit) {
		view := h.view()
		view.Search(h.Context(), Query{Text: "create an issue"})
		time.Sleep(followWithin + time.Second)
		view.NoteSuccess(view.Lookup(ticket))
		h.caller.Anonymous = true
		if h.use(3, "create an issue", ticket); len(h.records.values) > 0 {
			h.Errorf("recorded %s", h.records.values)
		}
	})
}

func TestAChoiceCountsThroughASecondSearch(t *testing.T) {
	learning(t, func(h habit) {
		for range 3 {
			view := h.view()
			view.Search(h.Context(), Query{Text: "create an issue", Limit: 1})
			view.Search(h.Context(), Query{Text: ticket})
			view.NoteSuccess(view.Lookup(ticket))
		}
		h.first("create an issue", ticket)
	})
}

func TestChoicesStayWithTheirCallerAndRole(t *testing.T) {
	learning(t, func(h habit) {
		h.roles, _ = policy.NewRoles(map[string][]string{"one": {"*"}, "two": {"*"}})
		h.caller.Role = "one"
		h.use(3, "create an issue", ticket)
		for _, other := range []Caller{{Owner: "bob", Role: "one"}, {Role: "one"}, {Owner: "ann", Role: "two"}} {
			h := h
			h.caller = other
			h.first("create an issue", issue)
		}
		h.roles, _ = policy.NewRoles(map[string][]string{"one": {"hub__*"}})
		if reply := h.view().Search(h.Context(), Query{Text: "create an issue"}); strings.Contains(reply.Text(), "ticket") {
			h.Errorf("a forbidden tool is in %s", reply.Text())
		}
	})
}

func TestChoicesFadeAndHoldNoText(t *testing.T) {
	learning(t, func(h habit) {
		h.use(3, "create an issue hunter2", ticket)
		if kept := string(h.records.values["ann/"+LearnedKey]); !strings.Contains(kept, ticket) || strings.Contains(kept, "hunter2") {
			h.Errorf("kept %s", kept)
		}
		time.Sleep(7 * 24 * time.Hour)
		h.first("create an issue hunter2", ticket)
		time.Sleep(80 * 24 * time.Hour)
		h.first("create an issue hunter2", issue)
	})
}

func TestAnUnreadableRecordChangesNothing(t *testing.T) {
	learning(t, func(h habit) {
		const newer = `{"version":2,"choices":7}`
		h.records.values["ann/"+LearnedKey] = []byte(newer)
		h.use(3, "create an issue", ticket)
		if h.first("create an issue", issue); string(h.records.values["ann/"+LearnedKey]) != newer {
			h.Error("a newer record was overwritten")
		}
		h.records.values["ann/"+LearnedKey] = []byte(`{"vers`)
		h.use(3, "create an issue", ticket)
		h.first("create an issue", ticket)
		h.records.err = errors.New("away")
		h.first("create an issue", issue)
	})
}
