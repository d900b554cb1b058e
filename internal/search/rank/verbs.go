package rank

import (
	"strings"
	"sync"
)

// An Act is the kind of thing that a verb does.
type Act uint8

// The kinds of act. Other is that of a verb which may do any of them, and None that of a word which is no verb.
const (
	None Act = iota
	Read
	Create
	Update
	Delete
	Run
	Stop
	Other
)

// verbs has a line for each Act but None, in their order.
const verbs = `
get list search find fetch retrieve read show view see display inspect describe check look lookup locate query count browse print download export compare grep explain monitor watch enumerate discover
create add make insert new generate register submit provision post send upload attach invite draft compose scaffold book schedule log record import append raise file
update edit modify change set patch rename move alter adjust amend rewrite tweak fix correct replace mark assign reassign reschedule postpone enable disable toggle configure resize scale upgrade bump extend increase decrease switch turn
delete remove erase destroy drop wipe purge discard trash clear clean prune uninstall unlink revoke forget unassign detach
run execute start launch trigger rerun retry restart build deploy boot play resume test invoke
stop cancel abort kill terminate halt quit pause close end shut
open write save store put push pull commit merge rebase clone fork checkout stage stash tag label comment reply respond notify email message tell ask share publish approve reject review resolve take capture click type fill press select navigate go visit scroll wait install apply convert translate summarize summarise analyze analyse calculate compute plot draw chart render scrape crawl extract parse copy duplicate sync refund charge pay transfer link connect disconnect archive restore revert undo roll reset validate verify forward mute unmute subscribe unsubscribe star pin lock unlock ping compress give remember order buy sell finalize alert`

var actOfVerb = sync.OnceValue(func() map[string]Act {
	acts := map[string]Act{}
	for i, line := range strings.Split(strings.TrimSpace(verbs), "\n") {
		for verb := range strings.FieldsSeq(line) {
			acts[verb] = Act(i + 1)
		}
	}
	return acts
})

// ActOf returns what a lower-case verb does, in the form that a command gives it.
func ActOf(word string) Act { return actOfVerb()[word] }

// IsVerb reports whether a lower-case word is one that commands often start with.
func IsVerb(word string) bool { return ActOf(word) != None }

var phrasalActs = map[string]Act{
	"set up": Create, "start a": Other, "start new": Create, "open a": Other, "make the": Update, "make this": Update, "make it": Update,
	"get rid": Delete, "take down": Delete, "clean up": Delete, "pull up": Read, "tell me": Read, "give me": Read, "check out": Other, "check in": Other,
}

// PhrasalAct returns what a verb does when the next word changes that, and None otherwise.
func PhrasalAct(verb, next string) Act { return phrasalActs[verb+" "+next] }
