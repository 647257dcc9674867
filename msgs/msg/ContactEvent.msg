# The stamp is the moment itself, within its tick.
uint8 TOUCH=0
uint8 PART=1
uint8 CAPTURE=2
uint8 MISS=3                # a port came to its latch too fast, or too crooked
uint8 RELEASE=4
uint8 BREAK=5               # the load passed what the latch can hold

std_msgs/Header header
uint8 kind
string[2] bodies            # for a latch, its own body is the first
string latch                # empty for TOUCH and PART
float64 speed_m_s
