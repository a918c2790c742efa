"""Matches on a Dask cluster, with no shared disk. Only this package imports Dask."""
