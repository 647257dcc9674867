# Lockstep traffic between Lodestone's own nodes. Not a public interface.
uint32 protocol
uint8[] payload
