package main

// sieve counts the primes up to 5,000.
func sieve() int { return countPrimes(make([]bool, 5001)) }

func countPrimes(composite []bool) (primes int) {
	for n := 2; n < len(composite); n++ {
		if composite[n] {
			continue
		}
		primes++
		for multiple := 2 * n; multiple < len(composite); multiple += n {
			composite[multiple] = true
		}
	}
	return primes
}
