//go:build !amd64

package kernel

// Other processors have the plain forms only.
var (
	Diffuse    = diffusePlain
	Dissipate  = dissipatePlain
	Accumulate = accumulatePlain
	Narrow     = narrowPlain
	Extents    = extentsPlain
	Merge      = mergePlain
	Raise      = raisePlain

	Round       = roundPlain
	AddPowers   = addPowersPlain
	AddProducts = addProductsPlain

	Exchange = exchangePlain
	Weigh    = weighPlain
)
