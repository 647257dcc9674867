.PHONY: help demo ros check test lint bench soak dist clean
.NOTPARALLEL:

help:
	@echo 'make demo   build, fly the thesis experiments as ROS 2 nodes, and plot the results'
	@echo 'make ros    only build; then `. install/setup.sh`'
	@echo 'make check  build, lint, and run the quick tests'
	@echo 'make test   build, and run every test'
	@echo 'make lint   rustfmt, clippy, ruff, mypy and shellcheck'
	@echo 'make bench  install the peers, and time each beside Lodestone'
	@echo 'make soak   fly for a simulated day, and watch the memory'
	@echo 'make dist   pack a wheel, and an archive that works from any folder, in dist/'
	@echo 'make clean  remove what was built; runs/ stays'

ros:
	@scripts/build-ros

demo: ros
	@. install/setup.sh && python3 scripts/demo.py

check: lint
	@scripts/check

test: ros
	@scripts/test

lint: ros
	@scripts/lint

bench: ros
	@scripts/bench

soak: ros
	@scripts/soak

dist: ros
	@scripts/dist

clean:
	rm -rf build dist install target
