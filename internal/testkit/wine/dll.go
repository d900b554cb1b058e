//go:build integration && linux

package wine

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
)

// forwardingDLL returns a DLL with no code, whose one export is another DLL's
// function, named as in "advapi32.SystemFunction036".
func forwardingDLL(export, target string) []byte {
	// The headers take the first page, and the export table the second.
	const page, signatureAt, directorySize = 0x1000, 0x40, 40
	const functions = page + directorySize
	const names, ordinals, exportAt = functions + 4, functions + 8, functions + 10
	targetAt := exportAt + uint32(len(export)) + 1

	optional := pe.OptionalHeader64{
		Magic: 0x20b, ImageBase: 0x180000000, SectionAlignment: page, FileAlignment: page, MajorSubsystemVersion: 6,
		SizeOfImage: 2 * page, SizeOfHeaders: page, Subsystem: pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, NumberOfRvaAndSizes: 16,
		DllCharacteristics: pe.IMAGE_DLLCHARACTERISTICS_NX_COMPAT,
	}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT] = pe.DataDirectory{VirtualAddress: page, Size: page}

	image := make([]byte, 2*page)
	put := func(at int, parts ...any) {
		var b bytes.Buffer
		for _, part := range parts {
			_ = binary.Write(&b, binary.LittleEndian, part) // each has a fixed size
		}
		copy(image[at:], b.Bytes())
	}
	put(0, []byte("MZ"))
	put(signatureAt-4, uint32(signatureAt), []byte("PE\x00\x00"),
		pe.FileHeader{
			Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 1, SizeOfOptionalHeader: uint16(binary.Size(optional)),
			Characteristics: pe.IMAGE_FILE_DLL | pe.IMAGE_FILE_EXECUTABLE_IMAGE | pe.IMAGE_FILE_LARGE_ADDRESS_AWARE,
		},
		optional,
		pe.SectionHeader32{
			VirtualSize: page, VirtualAddress: page, SizeOfRawData: page, PointerToRawData: page,
			Characteristics: pe.IMAGE_SCN_CNT_INITIALIZED_DATA | pe.IMAGE_SCN_MEM_READ,
		})
	// After the flags, time and version: the DLL's name, the first ordinal, two counts and three tables.
	put(page+12, []uint32{exportAt, 1, 1, 1, functions, names, ordinals})
	put(functions, targetAt, uint32(exportAt), uint16(0), []byte(export+"\x00"+target+"\x00"))
	return image
}
