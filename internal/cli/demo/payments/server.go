package payments

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
)

// A bank is all the records.
type bank struct {
	mu            sync.Mutex
	customers     *table[Customer]
	products      *table[Product]
	prices        *table[Price]
	payments      *table[Payment]
	refunds       *table[Refund]
	invoices      *table[Invoice]
	subscriptions *table[Subscription]
}

// NewServer returns a server with no records.
func NewServer(opts *mcpack.Options) (*mcp.Server, *mcpack.Handle, error) {
	b := &bank{
		customers: newTable[Customer]("customer", "cus"), products: newTable[Product]("product", "prod"), prices: newTable[Price]("price", "price"),
		payments: newTable[Payment]("payment", "pay"), refunds: newTable[Refund]("refund", "re"), invoices: newTable[Invoice]("invoice", "in"),
		subscriptions: newTable[Subscription]("subscription", "sub"),
	}
	tools := slices.Concat(b.customerTools(), b.productTools(), b.paymentTools(), b.invoiceTools(), b.subscriptionTools())
	return mcpack.NewServer(&mcp.Implementation{Name: "payments", Version: "1.0.0"}, tools, opts)
}

// tool makes a tool that runs, and encodes its result, under the bank's lock.
func tool[In, Out any](b *bank, name, description string, run func(In) (Out, error)) mcpack.Tool {
	verb, _, _ := strings.Cut(name, "_")
	hints := &mcp.ToolAnnotations{ReadOnlyHint: verb == "get" || verb == "list" || verb == "search"}
	if verb == "create" || verb == "add" {
		hints.DestructiveHint = new(false)
	}
	return mcpack.NewTypedTool(&mcp.Tool{Name: name, Description: description, Annotations: hints},
		func(_ context.Context, _ *mcpack.Call, in In) (json.RawMessage, error) {
			b.mu.Lock()
			defer b.mu.Unlock()
			out, err := run(in)
			if err != nil {
				return nil, err
			}
			return json.Marshal(out)
		})
}

// change makes a handler that looks a record up and edits it.
func change[T any](t *table[T], edit func(*T) error) func(byID) (*T, error) {
	return func(in byID) (*T, error) {
		row, err := t.get(in.ID)
		if err == nil && edit != nil {
			err = edit(row)
		}
		return row, err
	}
}
