version: 1
xacro_args: {links: 5}
