# SPDX-License-Identifier: GPL-2.0
"""Guests with stock kernels, and firmware models for their drivers."""
