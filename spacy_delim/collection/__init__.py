"""Parsing a whole collection into shards, resumably, on one machine or on many."""
