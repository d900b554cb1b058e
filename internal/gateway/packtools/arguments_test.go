package packtools

import "testing"

func TestPagesAndLongOffsets(t *testing.T) {
	req, err := parseRequest("pack", []byte(`{"source": "a.pdf", "pages": 7, "offset": 812900000003}`), 0)
	if err != nil || req.Pages != "7" || req.Offset != 812_900_000_003 {
		t.Errorf("got %+v, %v", req, err)
	}
}
