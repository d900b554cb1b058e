package session

import (
	"fmt"
	"testing"
	"time"
)

func TestOneOwnerCannotPushOutAnother(t *testing.T) {
	var m Memory
	start := func(owner, id string) string {
		s, err := Open(t.Context(), &m, Ref{Owner: owner, ID: id}, time.Hour)
		if err != nil || s.Save(t.Context()) != nil {
			t.Fatal(err)
		}
		return s.ID
	}
	calm, first := start("calm", ""), start("busy", "")
	for i := range MaxPerOwner {
		start("busy", fmt.Sprint(i))
	}
	if m.Sessions() != MaxPerOwner+1 || start("calm", calm) != calm || start("busy", first) == first {
		t.Errorf("want the busy owner's oldest session dropped, and no other; there are %d", m.Sessions())
	}
}
