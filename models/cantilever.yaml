# A uniform beam of 1 m and 1 kg along x, clamped at its root, by its first three bending modes in y.
# Euler-Bernoulli theory: with βL = 1.8751, 4.6941 and 7.8548, frequencies go as β², the tip moves by ±2
# and turns by ±2σβ, and the momentum is 2σ/β. The first frequency is our choice.
version: 1
flexible:
  beam:
    modes:
      - frequency_hz: 2.0000000
        momentum: [0, 0.78299176, 0]
        angular_momentum: [0, 0, 0.17732987]
        shapes: {tip: [0, 2, 0, 0, 0, 2.7530110]}
      - frequency_hz: 12.5337861
        momentum: [0, 0.43393590, 0]
        angular_momentum: [0, 0, -0.12620116]
        shapes: {tip: [0, -2, 0, 0, 0, -9.5615568]}
      - frequency_hz: 35.0949639
        momentum: [0, 0.25442530, 0]
        angular_momentum: [0, 0, -0.09479627]
        shapes: {tip: [0, 2, 0, 0, 0, 15.6973321]}
