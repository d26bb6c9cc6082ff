from restyle.core.schema import read_yaml
from restyle.pipeline.cautions import judge_names
from restyle.pipeline.jobs import check
from restyle.pipeline.profiles import sync
from restyle.quality.models import READER


def test_each_rated_set_meets_the_judges_that_suit_it_and_the_demo_has_none(project):
    assert read_yaml(project / "params.yaml")["jobs"]["agreement"] == {}
    sync(project, "cpu")
    jobs = read_yaml(project / "params.yaml")["jobs"]["agreement"]
    hosts = {job["rated"]: job["corpus"] for job in jobs.values()}
    assert hosts == {"mir": "yelp-small", "dale": "paradetox", "lai": "yelp-small"}


def test_parameters_from_before_the_stage_are_valid_and_name_the_new_judges(project):
    sync(project, "cpu")
    values = read_yaml(project / "params.yaml")
    del values["jobs"]["agreement"]
    assert READER.name.partition("/")[2] in judge_names(check(values))
