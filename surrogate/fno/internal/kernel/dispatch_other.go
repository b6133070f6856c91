//go:build !amd64

package kernel

// Other processors have the plain forms only.
var (
	Product   = productPlain
	Activate  = activatePlain
	Butterfly = butterflyPlain
	Scale     = scalePlain
	Adam      = adamPlain
	Transpose = transposePlain
)
