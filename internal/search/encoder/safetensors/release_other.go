//go:build !unix

package safetensors

// Release leaves it to the system to trim the process's working set.
func (f *File) Release() {}
