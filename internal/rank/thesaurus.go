package rank

import (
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

// synonyms has one group a line of words that APIs use for the same act or thing.
const synonyms = `
create, add, new, make, insert
delete, remove, erase, drop, destroy
update, edit, modify, change, patch, set
get, fetch, retrieve, read, show, view
list, show, enumerate
search, find, lookup, query
run, execute, trigger, start, launch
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
	stems  []string
	weight float32
}

// thesaurus maps the stems of a word or phrase, joined by spaces, to its equivalents.
var thesaurus = sync.OnceValue(func() map[string][]equivalent {
	table := map[string][]equivalent{}
	addGroups(table, abbreviations, abbreviationWeight)
	addGroups(table, synonyms, synonymWeight)
	return table
})

func addGroups(table map[string][]equivalent, groups string, weight float32) {
	for line := range strings.Lines(strings.TrimSpace(groups)) {
		var group [][]string
		for entry := range strings.SplitSeq(line, ",") {
			stems := strings.Fields(entry)
			for i, word := range stems {
				stems[i] = stem(word)
			}
			group = append(group, stems)
		}
		for i, from := range group {
			for j, to := range group {
				if key := strings.Join(from, " "); i != j {
					table[key] = append(table[key], equivalent{to, weight})
				}
			}
		}
	}
}
