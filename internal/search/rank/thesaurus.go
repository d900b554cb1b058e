package rank

import (
	"slices"
	"strings"
	"sync"
)

// abbreviations has one group of interchangeable spellings a line.
const abbreviations = `
pr, prs, pull request
mr, mrs, merge request
repo, repository
k8s, kube, kubernetes
db, dbs, database
dir, directory, folder
env, environment
var, variable
config, cfg, conf, configuration
auth, authentication
org, organization, organisation
msg, message
doc, document
info, information
app, application
img, image
pkg, package
dep, dependency
deploy, deployment
ns, namespace
svc, service
cmd, command
exec, execute
func, fn, function
param, parameter
arg, argument
prop, property
attr, attribute
stat, statistic
spec, specification
admin, administrator
perf, performance
vuln, vulnerability
cert, certificate
cred, credential
lib, library
ref, reference
desc, description
addr, address
acct, account
txn, tx, transaction
sub, subscription
sim, simulator
calc, calculate
avg, average
max, maximum
min, minimum
num, number
err, error
req, request
resp, response
prod, production
dev, development
temp, tmp, temporary
src, source
sync, synchronize
init, initialize
nav, navigate
cal, calendar
tz, timezone
js, javascript
ts, typescript
py, python
md, markdown
pg, postgres, postgresql
mongo, mongodb
gh, github
fs, filesystem
ls, list
rm, del, delete
mv, move
cp, copy
vm, virtual machine
dm, direct message
ci, continuous integration
ui, user interface
os, operating system
ai, artificial intelligence
ml, machine learning
kv, key value
mail, email
`

// acts has one group a line of the verbs that every API has. Which of them an
// API chose tells nothing, so a rare one counts no more than the commonest.
const acts = `
create, add, new, make, insert
delete, remove, erase, destroy
update, edit, modify, change, set
get, fetch, retrieve, read, show, view
list, enumerate
search, find, lookup
run, execute, start, launch
`

// synonyms has one group a line of words that APIs often use for the same thing.
const synonyms = `
delete, remove, drop
update, edit, patch
list, show
search, find, query
run, execute, start, trigger
stop, cancel, abort, kill, terminate
send, post
write, save, store
copy, duplicate, clone
move, rename
compare, diff
undo, revert, rollback
issue, ticket, bug
ci, pipeline, workflow
image, picture, photo
chart, graph, plot
event, meeting, appointment
user, member, people, person
url, link
site, website, webpage
error, exception, failure
latest, recent, newest
`

// everyday leads from the words that people use, before the colon, to those that
// tools use for the same thing. It goes one way only.
const everyday = `
open, raise, file, submit, register, generate, spin up, set up, provision, schedule, book: create
wipe, purge, discard, trash, clear, clean, prune, rid: delete
alter, adjust, amend, rewrite, tweak, fix, correct, replace, mark, rename, reschedule, postpone: update, edit
see, display, inspect, check, look, print, pull up, describe, detail: get, list
locate, grep, look for, look up, hunt, discover, browse: search
rerun, redo, restart, kick off: retry, run
turn on, switch on, activate: enable
turn off, switch off, deactivate: disable
halt, quit, end, shut down: stop, close
tell, notify, ping, announce, reply, respond, chat: message, send
remark, feedback, note: comment
tag: label
approve, sign off: review
history, past, previous: log, commit
difference, changed: diff
inbox, letter: email, message
agenda, meeting, appointment: calendar, event
client, buyer: customer, contact
bill, billing: invoice
pay, charge, paid: payment
reimburse, money back: refund
discount, promo, voucher: coupon
recurring, membership: subscription
cost, fee, expensive, cheap: price
lead, prospect, opportunity: deal, contact
task, todo, story, backlog: issue, item
sprint: iteration, milestone
row, entry: record, document
column: field, schema
spreadsheet: sheet, table
sql, select: query
many, total, number: count
crash, broken, fail, stack trace: error, failure
slow, speed, latency: performance
output, console: log
replica, container: pod, deployment
rollout, ship, publish: deploy, release
capture, snapshot: screenshot
visit, go to: navigate
press, tap: click
enter, input: type, fill
crawl, extract: scrape
internet, online, google: web, search
manual, guide, tutorial: documentation
attach: upload, attachment
remember, memorize, recall, forget: memory
login, logged in, signed in, myself: user, whoami
teammate, colleague, coworker, employee, staff: user, member
permission, access: role
visualize, draw, diagram: chart
route, drive, commute: direction, map
nearby, near, restaurant, address: place, location
rain, snow, temperature, forecast: weather
vacation, holiday, trip, flight, hotel: travel
buy, purchase: shop, product
career, resume, hiring, employment: job
stock, invest, money, financial: finance
headline: news
song, album, playlist: music
movie, film, clip: video
summary, recap: summarize
study, teach, lesson: learn, course
paper, academic, scientific: research
`

const fillers = ` a about above after again all also am an and any anything are as at be because been before being
both but by can could d did do does doing each for from had has have having he her here him his how i if in into
is it its just like ll m me might mine more most much must my need needs no nor not of off on once only or other our out
over own please re s same shall she should so some something such t than that the their them then there these they
this those through to too under until up us ve very via want wants was we were what when where which while who whom whose why
will with would you your `

// tieBreakers are the fillers that also turn up in tools' names.
const tieBreakers = " all me my up out off who "

var fillerSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(fillers) {
		set[word] = true
	}
	return set
})

// IsFiller reports whether a lower-case word, such as "the", says nothing of a topic.
func IsFiller(word string) bool { return fillerSet()[word] }

type equivalent struct {
	phrase
	weight float32
	// led marks one that a line leads to, one way.
	led bool
}

type phrase struct {
	text  string
	stems []string
}

// A Thesaurus maps the stems of a word or phrase, joined by spaces, to its equivalents.
type Thesaurus map[string][]equivalent

// thesaurus is the one that every index starts with.
var thesaurus = sync.OnceValue(func() Thesaurus { return NewThesaurus("") })

// NewThesaurus returns the usual thesaurus with more lines like "outage, go down: incident", which
// lead from the words before the colon to those after it. A line without a colon is a remark.
func NewThesaurus(lexicon string) Thesaurus {
	table := Thesaurus{}
	addGroups(table, abbreviations, abbreviationWeight)
	addGroups(table, acts, actWeight)
	addGroups(table, synonyms, synonymWeight)
	addLeads(table, everyday, synonymWeight)
	addLeads(table, lexicon, lexiconWeight)
	return table
}

func addLeads(table Thesaurus, lines string, weight float32) {
	for line := range strings.Lines(lines) {
		if from, to, ok := strings.Cut(line, ":"); ok {
			link(table, phrases(from), phrases(to), weight, true)
		}
	}
}

func addGroups(table Thesaurus, groups string, weight float32) {
	for line := range strings.Lines(strings.TrimSpace(groups)) {
		group := phrases(line)
		link(table, group, group, weight, false)
	}
}

// phrases returns the entries of a list.
func phrases(list string) (entries []phrase) {
	for entry := range strings.SplitSeq(list, ",") {
		stems := strings.Fields(entry)
		for i, word := range stems {
			stems[i] = stem(word)
		}
		entries = append(entries, phrase{strings.TrimSpace(entry), stems})
	}
	return entries
}

// link keeps the first weight that a pair is given.
func link(table Thesaurus, from, to []phrase, weight float32, led bool) {
	for _, source := range from {
		for _, target := range to {
			key := strings.Join(source.stems, " ")
			linked := slices.ContainsFunc(table[key], func(e equivalent) bool { return slices.Equal(e.stems, target.stems) })
			if !linked && !slices.Equal(source.stems, target.stems) {
				table[key] = append(table[key], equivalent{target, weight, led})
			}
		}
	}
}
