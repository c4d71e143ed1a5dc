# SPDX-License-Identifier: GPL-2.0
"""make bench: stock and rdmastat in turn, in one guest."""
