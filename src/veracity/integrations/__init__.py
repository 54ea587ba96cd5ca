"""Thin adapters to other tools: Inspect, Scout and Ray."""
