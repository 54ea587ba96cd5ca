"""The whole experiment: can a lie detector catch a model that misleads without lying?"""
