package patch

// budget bounds the searching for one reply, so that no input can make it take long.
// An ordinary edit spends about as many steps as it has lines.
type budget struct{ left int }

const searchSteps = 40_000_000

// spend reports whether any steps are left afterwards.
func (b *budget) spend(steps int) bool {
	b.left -= steps
	return b.left > 0
}

func (b *budget) check() error {
	if b.left <= 0 {
		return refuse(TooLarge, "the edits need too much searching to place; send whole files instead")
	}
	return nil
}
