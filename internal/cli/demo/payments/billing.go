package payments

import (
	"cmp"
	"errors"

	"github.com/mcpack-dev/mcpack"
)

func (b *bank) productTools() []mcpack.Tool {
	type product struct {
		Name string `json:"name" jsonschema:"The product's name, as customers see it."`
	}
	type price struct {
		Product string `json:"product" jsonschema:"The id of the product."`
		money
		Interval string `json:"interval,omitempty" jsonschema:"How often it recurs, such as month or year. Leave it out for a one-time price."`
	}
	return []mcpack.Tool{
		tool(b, "create_product", "Create a product: a good or a service to sell. Give it a price afterwards.", func(in product) (*Product, error) {
			return b.products.add(func(id string) Product { return Product{id, in.Name} }), nil
		}),
		tool(b, "list_products", "List the products on sale, newest first.", func(in page) ([]*Product, error) { return b.products.list(in, nil), nil }),
		tool(b, "create_price", "Create a price for a product, either one-time or recurring.", func(in price) (*Price, error) {
			_, err := b.products.get(in.Product)
			if err = cmp.Or(err, in.check()); err != nil {
				return nil, err
			}
			return b.prices.add(func(id string) Price { return Price{id, in.Product, in.Amount, in.Currency, in.Interval} }), nil
		}),
		tool(b, "list_prices", "List the prices of all products, newest first.", func(in page) ([]*Price, error) { return b.prices.list(in, nil), nil }),
	}
}

func (b *bank) invoiceTools() []mcpack.Tool {
	type draft struct {
		Customer string `json:"customer" jsonschema:"The id of the customer to bill."`
		Currency string `json:"currency" jsonschema:"A three-letter ISO 4217 code in lower case, for all its lines."`
	}
	type line struct {
		byID
		Description string `json:"description" jsonschema:"What is being billed."`
		Amount      int64  `json:"amount" jsonschema:"The line's total in the smallest unit; negative for a discount."`
	}
	return []mcpack.Tool{
		tool(b, "create_invoice", "Create a draft invoice for a customer. Add its lines, then finalize it.", func(in draft) (*Invoice, error) {
			if _, err := b.customers.get(in.Customer); err != nil {
				return nil, err
			}
			return b.invoices.add(func(id string) Invoice { return Invoice{id, in.Customer, in.Currency, []Line{}, 0, "draft"} }), nil
		}),
		tool(b, "add_invoice_line", "Add a line to an invoice that is still a draft.", func(in line) (*Invoice, error) {
			return change(b.invoices, func(i *Invoice) error {
				err := advance(&i.Status, "draft", "draft")
				if err == nil {
					i.Lines, i.Total = append(i.Lines, Line{in.Description, in.Amount}), i.Total+in.Amount
				}
				return err
			})(in.byID)
		}),
		tool(b, "finalize_invoice", "Finalize a draft invoice. It becomes open, and can no longer be edited.",
			change(b.invoices, func(i *Invoice) error { return advance(&i.Status, "draft", "open") })),
		tool(b, "pay_invoice", "Pay an open invoice by charging its customer the total.", change(b.invoices, func(i *Invoice) error {
			if err := advance(&i.Status, "open", "open"); err != nil {
				return err
			}
			if _, err := b.charge(charge{Customer: i.Customer, money: money{i.Total, i.Currency}, Description: "Invoice " + i.ID}); err != nil {
				return err
			}
			return advance(&i.Status, "open", "paid")
		})),
		tool(b, "get_invoice", "Get one invoice by id, with its lines, total and status.", change(b.invoices, nil)),
		tool(b, "list_invoices", "List invoices, newest first. A status is draft, open or paid.", func(in byCustomer) ([]*Invoice, error) {
			return b.invoices.list(in.page, func(i *Invoice) bool { return in.matches(i.Customer, i.Status) }), nil
		}),
	}
}

func (b *bank) subscriptionTools() []mcpack.Tool {
	type signUp struct {
		Customer string `json:"customer" jsonschema:"The id of the customer who subscribes."`
		Price    string `json:"price" jsonschema:"The id of a recurring price."`
		Quantity int64  `json:"quantity,omitempty" jsonschema:"The number of seats or units. The default is 1."`
	}
	type resize struct {
		byID
		Quantity int64 `json:"quantity" jsonschema:"The new number of seats or units, 1 or more."`
	}
	return []mcpack.Tool{
		tool(b, "create_subscription", "Create a subscription, for billing a customer a recurring price.", func(in signUp) (*Subscription, error) {
			_, customerErr := b.customers.get(in.Customer)
			price, err := b.prices.get(in.Price)
			if err = cmp.Or(customerErr, err); err != nil {
				return nil, err
			}
			if price.Interval == "" {
				return nil, errors.New("that price is one-time; create one with an interval")
			}
			return b.subscriptions.add(func(id string) Subscription {
				return Subscription{id, in.Customer, in.Price, max(in.Quantity, 1), "active"}
			}), nil
		}),
		tool(b, "update_subscription", "Update the number of seats or units in a subscription.", func(in resize) (*Subscription, error) {
			return change(b.subscriptions, func(s *Subscription) error {
				if in.Quantity < 1 {
					return errors.New("the quantity must be 1 or more; to end the subscription, cancel it")
				}
				s.Quantity = in.Quantity
				return nil
			})(in.byID)
		}),
		tool(b, "cancel_subscription", "Cancel an active subscription, so that it is not billed again.",
			change(b.subscriptions, func(s *Subscription) error { return advance(&s.Status, "active", "canceled") })),
		tool(b, "list_subscriptions", "List subscriptions, newest first. A status is active or canceled.", func(in byCustomer) ([]*Subscription, error) {
			return b.subscriptions.list(in.page, func(s *Subscription) bool { return in.matches(s.Customer, s.Status) }), nil
		}),
	}
}
