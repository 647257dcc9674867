# A chain of revolute joints, of any length.
version: 1
xacro_args: {links: 5}
