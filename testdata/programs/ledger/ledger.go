// Package books is what the gate's tests put regressions into. Most of its work is
// in checksum, so that the others' changes do not show in the sum.
package books

const setUp = 1

var (
	rates  = []int{100, 92, 79, 15000}
	rateOf = map[int]int{0: 100, 1: 92, 2: 79, 3: 15000}

	last int
	held *int
)

//go:noinline
func checksum(amounts []int) (sum int) {
	for range 40 {
		for _, amount := range amounts {
			sum = sum*31 + amount
		}
	}
	return sum
}

//go:noinline
func balances(amounts []int) (sum int) {
	for i := range amounts {
		sum += amounts[i]
		last = sum
	}
	return sum
}

//go:noinline
func post(entry int) {
	last = entry
}

//go:noinline
func convert(amount, currency int) int {
	return amount * rates[currency]
}

func cents(amount int) int { return amount / 100 * 100 }

//go:noinline
func rounded(amounts []int) (sum int) {
	for _, amount := range amounts {
		sum += cents(amount)
	}
	return sum
}

func closeDay(amounts []int) int {
	for i, amount := range amounts {
		post(convert(amount, i%4))
	}
	return checksum(amounts) + balances(amounts) + rounded(amounts)
}
