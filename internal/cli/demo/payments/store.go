// Package payments is an example MCP server: a small payments API whose records
// are kept in memory. It shows build mode, and is what mcpack demo searches.
package payments

import (
	"fmt"
	"slices"
)

// A Customer is someone who pays.
type Customer struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
}

// A Product is something for sale.
type Product struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Price is what a product costs, once or at an interval.
type Price struct {
	ID       string `json:"id"`
	Product  string `json:"product"`
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
	Interval string `json:"interval,omitempty"`
}

// A Payment is a charge to a customer.
type Payment struct {
	ID          string `json:"id"`
	Customer    string `json:"customer"`
	Amount      int64  `json:"amount"`
	Currency    string `json:"currency"`
	Description string `json:"description,omitempty"`
	Status      string `json:"status"`
	Refunded    int64  `json:"refunded"`
}

// A Refund gives back some or all of a payment.
type Refund struct {
	ID      string `json:"id"`
	Payment string `json:"payment"`
	Amount  int64  `json:"amount"`
	Reason  string `json:"reason,omitempty"`
}

// An Invoice is a bill.
type Invoice struct {
	ID       string `json:"id"`
	Customer string `json:"customer"`
	Currency string `json:"currency"`
	Lines    []Line `json:"lines"`
	Total    int64  `json:"total"`
	Status   string `json:"status"`
}

// A Line is one item of an invoice.
type Line struct {
	Description string `json:"description"`
	Amount      int64  `json:"amount"`
}

// A Subscription bills a customer a recurring price.
type Subscription struct {
	ID       string `json:"id"`
	Customer string `json:"customer"`
	Price    string `json:"price"`
	Quantity int64  `json:"quantity"`
	Status   string `json:"status"`
}

// A table holds one kind of record, in the order of creation.
type table[T any] struct {
	kind, prefix string
	made         int
	ids          []string
	rows         map[string]*T
}

func newTable[T any](kind, prefix string) *table[T] {
	return &table[T]{kind: kind, prefix: prefix, rows: map[string]*T{}}
}

func (t *table[T]) add(build func(id string) T) *T {
	t.made++
	id := fmt.Sprintf("%s_%d", t.prefix, t.made)
	t.ids, t.rows[id] = append(t.ids, id), new(build(id))
	return t.rows[id]
}

func (t *table[T]) get(id string) (*T, error) {
	if row := t.rows[id]; row != nil {
		return row, nil
	}
	return nil, fmt.Errorf("there is no %s %q; list them to find the id", t.kind, id)
}

func (t *table[T]) remove(id string) {
	t.ids = slices.DeleteFunc(t.ids, func(other string) bool { return other == id })
	delete(t.rows, id)
}

// list returns the newest rows that keep accepts; all of them if it is nil.
func (t *table[T]) list(p page, keep func(*T) bool) []*T {
	const defaultLimit = 10
	if p.Limit <= 0 {
		p.Limit = defaultLimit
	}
	rows := []*T{}
	for _, id := range slices.Backward(t.ids) {
		if len(rows) < p.Limit && (keep == nil || keep(t.rows[id])) {
			rows = append(rows, t.rows[id])
		}
	}
	return rows
}

type page struct {
	Limit int `json:"limit,omitempty" jsonschema:"The most records to return, newest first. The default is 10."`
}

type byID struct {
	ID string `json:"id" jsonschema:"The record's id, as a create or list tool returned it."`
}

type byCustomer struct {
	Customer string `json:"customer,omitempty" jsonschema:"Only the records of the customer with this id."`
	Status   string `json:"status,omitempty" jsonschema:"Only the records that have this status."`
	page
}

func (f byCustomer) matches(customer, status string) bool {
	return (f.Customer == "" || f.Customer == customer) && (f.Status == "" || f.Status == status)
}

type money struct {
	Amount   int64  `json:"amount" jsonschema:"The amount in the currency's smallest unit, so 1999 is 19.99."`
	Currency string `json:"currency" jsonschema:"A three-letter ISO 4217 code in lower case, such as usd or eur."`
}

func (m money) check() error {
	if m.Amount <= 0 || len(m.Currency) != 3 {
		return fmt.Errorf("%d %s is not a sum of money; give an amount above zero and a three-letter currency", m.Amount, m.Currency)
	}
	return nil
}

// advance moves a record from one status to another.
func advance(status *string, from, to string) error {
	if *status != from {
		return fmt.Errorf("the status is %s, and must be %s for this", *status, from)
	}
	*status = to
	return nil
}
