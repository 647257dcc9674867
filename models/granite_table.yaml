# The table of the granite world.
# Only to be seen: the world's air bearing carries what stands on it.
version: 1
shape: {box: [2, 2, 0.3]}
position_m: [0, 0, 0.15]
fixed: true
collide: false
