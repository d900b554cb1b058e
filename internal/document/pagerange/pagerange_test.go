package pagerange

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Range{"": {}, "7": {7, 7}, "10-20": {10, 20}, "10-": {10, 0}, " 3 – 4 ": {3, 4}} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"0", "-", "-3", "5-2", "1-0", "1,3", "1-2-3", "iv", "99999999999999999999"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestWithin(t *testing.T) {
	for r, want := range map[Range]Range{{}: {1, 5}, {2, 0}: {2, 5}, {2, 3}: {2, 3}, {5, 9}: {5, 5}} {
		if got, err := r.Within(5, "page"); got != want || err != nil {
			t.Errorf("%v gave %v, %v", r, got, err)
		}
	}
	const want = "there is no slide 6, as the last is 5; ask for pages within 1-5"
	if _, err := (Range{From: 6}).Within(5, "slide"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
