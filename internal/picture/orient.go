package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// An orientation says how to show the pixels of a photograph, which a camera stores as its sensor lay.
type orientation struct{ transposed, flipX, flipY bool }

// orientationOf reads a JPEG's EXIF. Whatever it cannot read is upright.
func orientationOf(jpeg []byte) orientation {
	const header, entry, orientationTag = 8, 12, 0x112
	tiff := exifOf(jpeg)
	if len(tiff) < header {
		return orientation{}
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(tiff[4:]))
	if start+2 > int64(len(tiff)) {
		return orientation{}
	}
	for n, rest := order.Uint16(tiff[start:]), tiff[start+2:]; n > 0 && len(rest) >= entry; n, rest = n-1, rest[entry:] {
		if order.Uint16(rest) == orientationTag {
			return map[uint16]orientation{
				2: {false, true, false}, 3: {false, true, true}, 4: {false, false, true},
				5: {true, false, false}, 6: {true, true, false}, 7: {true, true, true}, 8: {true, false, true},
			}[order.Uint16(rest[8:])]
		}
	}
	return orientation{}
}

func exifOf(jpeg []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	rest, isJPEG := bytes.CutPrefix(jpeg, []byte{0xff, 0xd8})
	for isJPEG && len(rest) >= 4 && rest[1] != startOfScan {
		end := min(len(rest), 2+max(2, int(binary.BigEndian.Uint16(rest[2:]))))
		if tiff, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == app1 {
			return tiff
		}
		rest = rest[end:]
	}
	return nil
}

// shown returns where a stored point, or size, lies before any flip.
func (o orientation) shown(p image.Point) image.Point {
	if o.transposed {
		return image.Pt(p.Y, p.X)
	}
	return p
}

func (o orientation) upright(img image.Image) image.Image {
	if o == (orientation{}) {
		return img
	}
	size := o.shown(img.Bounds().Size())
	out := image.NewRGBA(image.Rectangle{Max: size})
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			to := o.shown(image.Pt(x, y))
			if o.flipX {
				to.X = size.X - 1 - to.X
			}
			if o.flipY {
				to.Y = size.Y - 1 - to.Y
			}
			out.Set(to.X, to.Y, img.At(x, y))
		}
	}
	return out
}
