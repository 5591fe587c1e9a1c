package main

import "math"

type vector struct{ x, y, z float64 }

func (v vector) plus(w vector) vector   { return vector{v.x + w.x, v.y + w.y, v.z + w.z} }
func (v vector) minus(w vector) vector  { return vector{v.x - w.x, v.y - w.y, v.z - w.z} }
func (v vector) times(k float64) vector { return vector{v.x * k, v.y * k, v.z * k} }
func (v vector) squared() float64       { return v.x*v.x + v.y*v.y + v.z*v.z }

type body struct {
	position, velocity vector
	mass               float64
}

type system []body

// solarSystem returns the sun and the four giant planets, with no net momentum.
func solarSystem() system {
	const sunMass, daysInYear = 4 * math.Pi * math.Pi, 365.24
	s := system{
		{mass: 1},
		{vector{4.84143144246472082945e+00, -1.16032004402742839362e+00, -1.03622044471123109494e-01},
			vector{1.66007664274403694959e-03, 7.69901118419740425025e-03, -6.90460016972063023554e-05}, 9.54791938424326609124e-04},
		{vector{8.34336671824457987790e+00, 4.12479856412430479374e+00, -4.03523417114321381099e-01},
			vector{-2.76742510726862411081e-03, 4.99852801234917238946e-03, 2.30417297573763929463e-05}, 2.85885980666130812119e-04},
		{vector{1.28943695621391310164e+01, -1.51111514016986312525e+01, -2.23307578892655734682e-01},
			vector{2.96460137564761618652e-03, 2.37847173959480950187e-03, -2.96589568540237556131e-05}, 4.36624404335156298062e-05},
		{vector{1.53796971148509165498e+01, -2.59193146099879641146e+01, 1.79258772950371181757e-01},
			vector{2.68067772490389322511e-03, 1.62824170038242295431e-03, -9.51592254519715870971e-05}, 5.15138902046611451304e-05},
	}
	var momentum vector
	for i := range s {
		b := &s[i]
		b.velocity, b.mass = b.velocity.times(daysInYear), b.mass*sunMass
		momentum = momentum.plus(b.velocity.times(b.mass))
	}
	s[0].velocity = momentum.times(-1 / sunMass)
	return s
}

func (s system) advance(dt float64) {
	for i := range s {
		for j := i + 1; j < len(s); j++ {
			a, b := &s[i], &s[j]
			gap := a.position.minus(b.position)
			pull := dt / (gap.squared() * math.Sqrt(gap.squared()))
			a.velocity = a.velocity.minus(gap.times(b.mass * pull))
			b.velocity = b.velocity.plus(gap.times(a.mass * pull))
		}
	}
	for i := range s {
		s[i].position = s[i].position.plus(s[i].velocity.times(dt))
	}
}

func (s system) energy() (total float64) {
	for i, a := range s {
		total += a.mass * a.velocity.squared() / 2
		for _, b := range s[i+1:] {
			total -= a.mass * b.mass / math.Sqrt(a.position.minus(b.position).squared())
		}
	}
	return total
}

// nbody returns the energy after 250,000 steps to ten decimals, so that the
// order of roundings does not matter.
func nbody() int {
	s := solarSystem()
	for range 250_000 {
		s.advance(0.01)
	}
	return int(math.Round(s.energy() * 1e10))
}
