string[2] bodies            # the latch's, and then the one that it holds
string latch
