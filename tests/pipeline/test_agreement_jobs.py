from restyle.core.params import read_yaml
from restyle.pipeline.profiles import sync


def test_each_rated_set_meets_the_judges_that_suit_it_and_the_demo_has_none(project):
    assert read_yaml(project / "params.yaml")["jobs"]["agreement"] == {}
    sync(project, "cpu")
    jobs = read_yaml(project / "params.yaml")["jobs"]["agreement"]
    hosts = {job["rated"]: job["corpus"] for job in jobs.values()}
    assert hosts == {"mir": "yelp-small", "dale": "paradetox", "lai": "yelp-small"}
