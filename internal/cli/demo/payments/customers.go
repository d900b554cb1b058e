package payments

import (
	"cmp"
	"errors"
	"strings"

	"github.com/mcpack-dev/mcpack"
)

func (b *bank) customerTools() []mcpack.Tool {
	type details struct {
		Name  string `json:"name" jsonschema:"The customer's full name, or the name of their business."`
		Email string `json:"email,omitempty" jsonschema:"The address that receipts and invoices go to."`
	}
	type edits struct {
		byID
		Name  string `json:"name,omitempty" jsonschema:"The new name. Leave it out to keep the old one."`
		Email string `json:"email,omitempty" jsonschema:"The new email address. Leave it out to keep the old one."`
	}
	type search struct {
		Text string `json:"text" jsonschema:"Part of a name or an email address, in any letter case."`
		page
	}
	return []mcpack.Tool{
		tool(b, "create_customer", "Create a customer. Payments, invoices and subscriptions all belong to a customer, so this usually comes first.",
			func(in details) (*Customer, error) {
				return b.customers.add(func(id string) Customer { return Customer{id, in.Name, in.Email} }), nil
			}),
		tool(b, "get_customer", "Get one customer by id, with their name and email address.", change(b.customers, nil)),
		tool(b, "update_customer", "Update a customer's name or email address. Fields that are left out stay as they are.",
			func(in edits) (*Customer, error) {
				return change(b.customers, func(c *Customer) error {
					c.Name, c.Email = cmp.Or(in.Name, c.Name), cmp.Or(in.Email, c.Email)
					return nil
				})(in.byID)
			}),
		tool(b, "delete_customer", "Delete a customer for good. Their past records stay. It fails while they have an active subscription.",
			change(b.customers, func(c *Customer) error {
				if len(b.subscriptions.list(page{}, func(s *Subscription) bool { return s.Customer == c.ID && s.Status == "active" })) > 0 {
					return errors.New("the customer has an active subscription; cancel it first")
				}
				b.customers.remove(c.ID)
				return nil
			})),
		tool(b, "list_customers", "List customers, newest first.", func(in page) ([]*Customer, error) { return b.customers.list(in, nil), nil }),
		tool(b, "search_customers", "Search for customers by part of their name or email address.", func(in search) ([]*Customer, error) {
			return b.customers.list(in.page, func(c *Customer) bool {
				return strings.Contains(strings.ToLower(c.Name+" "+c.Email), strings.ToLower(in.Text))
			}), nil
		}),
	}
}
