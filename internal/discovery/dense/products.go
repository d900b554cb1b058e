package dense

import (
	"strings"
	"sync"
)

// products says what kind of thing well-known products are. Their tools take that for granted
// ("Get value by key from Redis"), and a small model has not heard of most of them.
// A line is a kind, a colon, and the names that a server of that kind tends to be given.
const products = `
version control: git mercurial svn perforce
code hosting and tickets: github gitea forgejo bitbucket
code hosting, CI and tickets: gitlab azuredevops ado
CI builds: circleci jenkins buildkite teamcity travis bitrise
code quality and security scanning: sonarqube snyk semgrep codacy trivy
programming documentation: context7 deepwiki devdocs
tickets and sprints: jira linear shortcut youtrack redmine
tickets and wiki: atlassian
tasks and projects: asana trello clickup monday todoist basecamp wrike ticktick
notes and wiki: notion confluence obsidian evernote onenote coda logseq
team chat: slack discord mattermost msteams microsoftteams zulip rocketchat
messaging: telegram whatsapp imessage
SMS and phone calls: twilio vonage
video meetings: zoom webex
email inbox: gmail imap fastmail protonmail
email and calendar: outlook
email delivery and newsletters: sendgrid mailgun postmark resend mailchimp klaviyo brevo
meetings and schedule: calendar gcal caldav calendly calcom
cloud files: gdrive googledrive dropbox onedrive sharepoint nextcloud s3
spreadsheets: sheets gsheets excel smartsheet
spreadsheet database: airtable baserow nocodb
CRM, sales and marketing: hubspot salesforce pipedrive attio
customer support tickets: zendesk intercom freshdesk helpscout servicenow
payments and billing: stripe paypal square adyen paddle chargebee razorpay
accounting: xero quickbooks netsuite freshbooks
online store: shopify woocommerce magento bigcommerce
staff and payroll: bamboohr workday gusto rippling
website content: wordpress contentful sanity strapi webflow
SQL database: postgres postgresql mysql mariadb sqlite mssql neon planetscale cockroachdb duckdb turso
SQL database and backend: supabase
app backend: firebase appwrite convex
data warehouse: snowflake bigquery redshift databricks clickhouse
document database: mongodb mongo couchbase couchdb dynamodb firestore
graph database: neo4j memgraph
vector database: pinecone qdrant weaviate chroma milvus
search index: elasticsearch opensearch algolia meilisearch typesense
cache: redis valkey memcached upstash
message queue: kafka rabbitmq nats sqs
business dashboards: metabase tableau looker powerbi superset
product analytics: posthog mixpanel amplitude
feature flags: launchdarkly unleash statsig
production monitoring: datadog grafana prometheus newrelic dynatrace honeycomb splunk cloudwatch
error and crash tracking: sentry rollbar bugsnag raygun crashlytics
on-call and incidents: pagerduty opsgenie incidentio rootly
container cluster: kubernetes k8s kubectl openshift helm argocd
containers: docker podman
cloud infrastructure: aws azure gcp gcloud digitalocean terraform pulumi ansible ec2
web hosting and deployment: vercel netlify heroku railway flyio
DNS and web hosting: cloudflare
sign-in and user accounts: auth0 okta keycloak clerk
passwords and secrets: 1password bitwarden doppler
web browser: playwright puppeteer selenium browserbase chrome firefox
website scraping: firecrawl apify brightdata crawl4ai
internet search: brave tavily exa perplexity duckduckgo serpapi searxng kagi
research papers: arxiv pubmed zotero
places and travel: maps mapbox openstreetmap
local files: filesystem fs
terminal and local files: desktopcommander
remembered facts: memory mem0 zep
iPhone and Mac apps: xcode xcodebuild
graphic design: figma canva penpot
diagrams and whiteboards: miro excalidraw drawio mermaid
data visualization: chart charts echarts
3D scenes and games: blender unity unreal godot
music: spotify soundcloud
video: youtube vimeo twitch
social network: twitter instagram facebook linkedin reddit tiktok bluesky mastodon pinterest
electronic signatures: docusign
forms and surveys: typeform surveymonkey
speech and voices: elevenlabs
smart home: homeassistant
workflow automation: zapier n8n
`

var kindOfProduct = sync.OnceValue(func() map[string]string {
	kinds := map[string]string{}
	for line := range strings.Lines(products) {
		kind, names, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
})

// productKind returns the kind of the product that a server's name mentions, or "". It tries
// two words before one, so that "azure devops" is not taken for "azure".
func productKind(server string) string {
	parts := strings.Fields(server)
	for _, size := range []int{2, 1} {
		for i := 0; i+size <= len(parts); i++ {
			if kind := kindOfProduct()[strings.Join(parts[i:i+size], "")]; kind != "" {
				return kind
			}
		}
	}
	return ""
}

// Names of products that are also plain words. A request that has one may mean either.
const (
	plainWords    = " calendar maps memory chart charts sheets filesystem fs monday resend "
	doubtfulWords = " linear shortcut notion slack zoom outlook excel square sanity neon convex chroma amplitude unleash honeycomb helm railway clerk brave perplexity mermaid blender unity unreal coda stripe gusto rippling paddle intercom obsidian tableau looker superset snowflake travis sentry "
)

// IsProduct reports whether a lower-case word, or two of them joined, names a well-known product, and whether it may be a plain word too.
func IsProduct(word string) (is, doubtful bool) {
	return productKind(word) != "" && !strings.Contains(plainWords, " "+word+" "), strings.Contains(doubtfulWords, " "+word+" ")
}
