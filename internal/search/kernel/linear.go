package kernel

// A Linear applies a transformer's linear layers to a batch of panels. Its zero value is ready
// for use, by one goroutine at a time.
//
// Where it is quicker, the work is done in 16-bit integers, for an error of about 1e-4 of the
// product of a token's and a row's lengths. A token's result never depends on the other tokens.
type Linear struct {
	x     Panel
	depth int
	fixed fixedPoint
}

// Load sets the input: panels of depth rows, one after another. They must not change while in use.
func (l *Linear) Load(x Panel, depth int) {
	l.x, l.depth = x, depth
	l.fixed.load(x, depth)
}

// Apply is MatMul for each panel of the input. The panels of dst have len(bias) rows.
func (l *Linear) Apply(dst Panel, w, bias []float32) {
	rows, panels := len(bias), len(l.x)/l.depth
	dst, w = dst[:panels*rows], w[:rows*l.depth] // the assembly checks no bounds
	if l.fixed.apply(dst, w, bias) {
		return
	}
	for i := range panels {
		MatMul(dst[i*rows:][:rows], w, bias, l.x[i*l.depth:][:l.depth])
	}
}
