package usage

// Metrics of what reaches the model, without mcpack and with it, named by the [Client].
// Those of schemas are in characters, and the others in tokens.
const (
	ClientConnections Metric = "client_connections"
	SchemasWithout    Metric = "schemas_without"
	SchemasWith       Metric = "schemas_with"
	ResultsWithout    Metric = "results_without"
	ResultsWith       Metric = "results_with"
	PagesWithout      Metric = "pages_without"
	PagesWith         Metric = "pages_with"
)

// A Balance is what something costs the model's context. A loss is negative.
type Balance struct {
	Without          int64   `json:"without_tokens"`
	With             int64   `json:"with_tokens"`
	Saved            int64   `json:"saved_tokens"`
	ReductionPercent float64 `json:"reduction_percent"`
}

func newBalance(without, with int64) Balance {
	return Balance{without, with, without - with, Percent(without-with, without)}
}

// schemaCharsPerToken is nearer to what a tokenizer makes of definitions than [CharsPerToken].
const schemaCharsPerToken = 4.4

// SchemaBalance compares two numbers of characters of definitions.
func SchemaBalance(without, with int64) Balance {
	return newBalance(int64(float64(without)/schemaCharsPerToken), int64(float64(with)/schemaCharsPerToken))
}

// An Account is a total, and its parts.
type Account struct {
	Balance
	Connections int64   `json:"connections"`
	Schemas     Balance `json:"schemas"`
	Results     Balance `json:"results"`
	Pages       Balance `json:"pages"`
}

// ContextSavings are measured against what each client would have sent to its model.
type ContextSavings struct {
	Account
	ByClient []ClientSavings `json:"by_client"`
	// Uncounted are the connections that an earlier release recorded, which are left out.
	Uncounted int64 `json:"uncounted_connections,omitempty"`
}

// ClientSavings is one client's share.
type ClientSavings struct {
	Client   string `json:"client"`
	Baseline string `json:"baseline"`
	Account
}

func (c Counters) contextSavings() ContextSavings {
	total, byClient := map[Metric]int64{}, map[string]map[Metric]int64{}
	for _, client := range Clients() {
		byClient[client.Name] = map[Metric]int64{}
	}
	for k, n := range c {
		if total[k.Metric] += n; byClient[k.Name] != nil {
			byClient[k.Name][k.Metric] += n
		}
	}
	s := ContextSavings{Account: accountOf(total), ByClient: []ClientSavings{}, Uncounted: max(total[Connections]-total[ClientConnections], 0)}
	for _, client := range Clients() {
		if a := accountOf(byClient[client.Name]); a != (Account{}) {
			s.ByClient = append(s.ByClient, ClientSavings{client.Name, client.Schemas + "; " + client.Results, a})
		}
	}
	return s
}

func accountOf(t map[Metric]int64) Account {
	a := Account{
		Connections: t[ClientConnections], Schemas: SchemaBalance(t[SchemasWithout], t[SchemasWith]),
		Results: newBalance(t[ResultsWithout], t[ResultsWith]), Pages: newBalance(t[PagesWithout], t[PagesWith]),
	}
	a.Balance = newBalance(a.Schemas.Without+a.Results.Without+a.Pages.Without, a.Schemas.With+a.Results.With+a.Pages.With)
	return a
}
