package payments

import (
	"cmp"
	"fmt"

	"github.com/mcpack-dev/mcpack"
)

type charge struct {
	Customer string `json:"customer" jsonschema:"The id of the customer to charge."`
	money
	Description string `json:"description,omitempty" jsonschema:"What the payment is for, as shown on the receipt."`
	Hold        bool   `json:"hold,omitempty" jsonschema:"Only authorize the amount now, to capture or cancel it later."`
}

type repayment struct {
	Payment string `json:"payment" jsonschema:"The id of the payment to refund."`
	Amount  int64  `json:"amount,omitempty" jsonschema:"How much to give back, in the smallest unit. The default is all that is left."`
	Reason  string `json:"reason,omitempty" jsonschema:"Why, for the records: a duplicate, fraud, or the customer's request."`
}

func (b *bank) paymentTools() []mcpack.Tool {
	return []mcpack.Tool{
		tool(b, "create_payment", "Create a payment that charges a customer once. It succeeds at once unless it is only held.", b.charge),
		tool(b, "get_payment", "Get one payment by id, with its status and how much of it has been refunded.", change(b.payments, nil)),
		tool(b, "capture_payment", "Capture a payment that is held, so that the money is taken.",
			change(b.payments, func(p *Payment) error { return advance(&p.Status, "held", "succeeded") })),
		tool(b, "cancel_payment", "Cancel a payment that is held, releasing the money.",
			change(b.payments, func(p *Payment) error { return advance(&p.Status, "held", "canceled") })),
		tool(b, "list_payments", "List payments, newest first. A status is held, succeeded or canceled.", func(in byCustomer) ([]*Payment, error) {
			return b.payments.list(in.page, func(p *Payment) bool { return in.matches(p.Customer, p.Status) }), nil
		}),
		tool(b, "create_refund", "Refund a payment, in full or in part. It can be refunded several times, up to its amount.", b.refund),
		tool(b, "list_refunds", "List past refunds, newest first.", func(in page) ([]*Refund, error) { return b.refunds.list(in, nil), nil }),
		tool(b, "get_balance", "Get the account's balance in each currency: all that was taken, less all that was given back.",
			func(struct{}) (map[string]int64, error) {
				balance := map[string]int64{}
				for _, p := range b.payments.rows {
					if p.Status == "succeeded" {
						balance[p.Currency] += p.Amount - p.Refunded
					}
				}
				return balance, nil
			}),
	}
}

func (b *bank) charge(in charge) (*Payment, error) {
	_, err := b.customers.get(in.Customer)
	if err = cmp.Or(err, in.check()); err != nil {
		return nil, err
	}
	status := "succeeded"
	if in.Hold {
		status = "held"
	}
	return b.payments.add(func(id string) Payment {
		return Payment{ID: id, Customer: in.Customer, Amount: in.Amount, Currency: in.Currency, Description: in.Description, Status: status}
	}), nil
}

func (b *bank) refund(in repayment) (*Refund, error) {
	p, err := b.payments.get(in.Payment)
	if err != nil {
		return nil, err
	}
	left := p.Amount - p.Refunded
	amount := cmp.Or(in.Amount, left)
	if p.Status != "succeeded" || amount <= 0 || amount > left {
		return nil, fmt.Errorf("cannot refund %d: the payment's status is %s, and %d of it is left", amount, p.Status, left)
	}
	p.Refunded += amount
	return b.refunds.add(func(id string) Refund { return Refund{id, p.ID, amount, in.Reason} }), nil
}
