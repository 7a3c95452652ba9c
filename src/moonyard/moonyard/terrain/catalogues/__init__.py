"""Catalogues of craters and rocks, sampled from size-frequency laws."""
