import shutil
from dataclasses import replace

import numpy as np
import pytest
from drawings import write_study
from PIL import Image
from scipy import stats
from sklearn.decomposition import PCA

import sofcview
from sofcview import InputError, Micrograph, TopologySettings, Volume, run_study, write_volume
from sofcview.files.conditions import Column, ConditionsSheet
from sofcview.report.study_figures import default_axes, variables
from sofcview.report.study_text import group_rows, trend_statement
from sofcview.topology import forest
from sofcview.topology.clustering import cluster_conditions
from sofcview.topology.sample_patterns import pattern_image
from sofcview.topology.trends import trends_along

CONDITIONS = {"maze": (6, 0.1), "maze again": (6, 0.1), "stripes": (6, 1.0), "wide": (9, 0.1)}


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(forest, "TREES", 15)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOFCVIEW_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setattr(forest, "TREES", 15)
        return run_study(write_study(tmp_path_factory.mktemp("study"), CONDITIONS, 4, 180), 0.8)


@pytest.fixture
def small(tmp_path):
    return write_study(tmp_path / "study", {"a": (5, 0.1), "b": (7, 0.9)}, 2, 90)


def test_like_conditions_share_a_group(study):
    maze, again, stripes, wide = study.clusters.groups
    assert maze == again
    assert len({maze, stripes, wide}) == 3
    assert study.clusters.cut == pytest.approx(1 - min(s.mean for s in study.similarity.values()))


def test_each_group_has_a_typical_image_and_the_sheets_means(study):
    conditions = study.condition_of_image[list(study.typical_images().values())]
    assert {name.removesuffix(" again") for name in conditions} == {"maze", "stripes", "wide"}
    kelvin = Column({}, {"maze": 700, "maze again": 900, "wide": 1000})
    rows = dict(group_rows(replace(study, sheet=ConditionsSheet("sheet", {"K": kelvin}, []))))
    assert [rows[f"G{group}"] for group in study.clusters.groups] == [
        "800",
        "800",
        "–",
        "1\u2009000",
    ]


def test_linkage_is_weighted_on_cosines():
    def condition(degrees):
        angles = np.radians([degrees - 1, degrees + 1])
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def apart(degrees):
        return 1 - np.cos(np.radians(degrees))

    found = cluster_conditions([condition(degrees) for degrees in (0, 1, 10, 60)])
    last = ((apart(60) + apart(59)) / 2 + apart(50)) / 2
    assert found.tree[:, 2] == pytest.approx([apart(1), (apart(10) + apart(9)) / 2, last])
    assert found.cut == pytest.approx(apart(2))
    assert found.groups[0] == found.groups[1] != found.groups[2]


@pytest.mark.parametrize("degree", [0, 1])
def test_components_are_scikit_learns(study, degree):
    reference = PCA(3, svd_solver="full")
    scores = reference.fit_transform(study.persistence_images[degree].reshape(16, -1))
    assert study.pca[degree].variance_shares == pytest.approx(reference.explained_variance_ratio_)
    assert abs(study.pca[degree].scores) == pytest.approx(abs(scores))
    axes = [each for each in variables(study)[0] if each.source == "component"]
    assert abs(axes[2 * degree + 1].numbers(study)) == pytest.approx(abs(scores[:, 1]))


def test_a_high_score_is_painted_positive_and_a_low_one_negative(study):
    components = study.pca[0]
    low, high = (
        components.paint(0, study.analysis(index))
        for index in components.scores[:, 0].argsort()[[0, -1]]
    )
    assert low.mean() < 0 < high.mean()


def test_the_forest_finds_what_differs_and_no_more(study):
    by_width = study.classify(["maze", "wide"]).ranking
    assert by_width.accuracy > 0.95
    assert by_width.order[0] in ("width", "length")
    assert by_width.samples == 8 * 36
    assert sum(by_width.gini.values()) == pytest.approx(1)
    assert "width" not in study.classify(["maze", "stripes"]).ranking.order[:1]
    assert study.classify(["maze", "maze again"]).ranking.accuracy < 0.7
    assert len(study.sensitivity) == 5


def test_the_best_two_do_not_repeat_each_other(study):
    ranking = study.classify(["maze", "stripes", "wide"]).ranking
    assert ranking.repeats["length"] == "width"
    assert "width" in ranking.best_two
    assert not set(ranking.best_two) & set(ranking.repeats)


def test_accuracy_is_cross_validated_by_source_image(study):
    """Each image is recognisable, and its condition is not: leaking pieces would score 1."""
    random = np.random.default_rng(0)
    sources = np.repeat(np.arange(24), 9)
    pieces = forest.Pieces(random.random((24, 5))[sources], sources)
    found = forest.grow_forest(pieces, np.array(["a", "b"] * 12), study.scales["dark"], 0, 5)
    assert found.accuracy < 0.75


def test_table_one_is_the_mean_deviation_and_n_of_single_images(study):
    files = [each.image.source for each in study.images[:4]]
    for phase in ("dark", "bright"):
        settings = TopologySettings(feature_size=study.scales[phase].feature_size)
        arcs = [
            a.features.values["arcs"]
            for a in sofcview.analyse_topology(files, 0.8, phase, settings)
        ]
        summary = study.summary("maze", phase, "arcs")
        assert (summary.mean, summary.deviation, summary.n) == (
            np.mean(arcs),
            np.std(arcs, ddof=1),
            4,
        )


def test_adding_images_changes_no_others_numbers_until_the_scales_are_refitted(small):
    before = run_study(small, 1)
    write_study(small, {"c": (12, 0.5)}, 3, 90)
    after = run_study(small, 1)
    assert after.features["dark"][:4] == before.features["dark"]
    assert np.array_equal(after.persistence_images[1][:4], before.persistence_images[1])
    assert "frozen_scales" in after.notices
    assert (
        run_study(small, 1, refit=True).scales["dark"].feature_size
        > before.scales["dark"].feature_size
    )


def test_a_corrected_pixel_size_thaws_the_scales(small):
    sizes = [run_study(small, pixel_nm).scales["dark"].feature_size for pixel_nm in (1, 10)]
    assert sizes[1] == pytest.approx(10 * sizes[0])


def test_images_are_compared_at_one_pixel_size_and_per_area(tmp_path):
    image = pattern_image(360, 12, 0.3, 0)
    half = np.asarray(Image.fromarray(image).resize((180, 180), Image.Resampling.BOX))
    images = {"fine": (image, 0.5), "coarse": (half, 1.0), "part": (half[:, :120], 1.0)}
    for name, (pixels, pixel_nm) in images.items():
        sofcview.write_image(Micrograph(pixels, pixel_nm), tmp_path / name / "1.tif")
    study = run_study(tmp_path)
    coarse, fine, part = study.persistence_images[0].sum(axis=(1, 2))
    assert {each.surveys["dark"].pixel for each in study.images} == {1.0}
    assert [fine, part] == pytest.approx([coarse] * 2, rel=0.12)
    assert "resampled" in study.notices


def test_too_few_images_say_how_many_are_needed(tmp_path):
    study = run_study(write_study(tmp_path / "s", {"a": (5, 0.1), "b": (7, 0.9)}, 1, 90), 1)
    assert (study.clusters, study.pca, study.ranking) == (None, (None, None), None)
    assert "needs 3 images" in study.missing["pca0"]
    assert "needs 2 images" in study.missing["ranking"]
    assert "needs 2 images" in study.missing["clusters"]
    sofcview.save_study(study, tmp_path / "out")
    assert (tmp_path / "out" / "figures" / "scatter.svg").exists()


def test_bad_files_and_copies_are_left_out_and_masks_are_used(small):
    (small / "a" / "broken.png").write_bytes(b"no")
    shutil.copy(small / "b" / "0.png", small / "b" / "copy.png")
    write_volume(Volume(np.zeros((4, 4, 4), np.uint8), 50.0), small / "a" / "volume.tif")
    Image.fromarray(np.indices((90, 90))[0] < 30).save(small / "a" / "0.mask.png")
    study = run_study(small, 1)
    assert list(study.failures) == [str(small / "a" / "broken.png")]
    assert [each.surveys["dark"].area for each in study.images] == [5400, *[8100] * 3]
    assert "b/copy.png repeats b/0.png" in study.notices["copies"]
    with pytest.raises(InputError, match="needs several images"):
        run_study(small.parent)


def test_a_folder_of_images_and_a_sheet_give_the_feature_that_follows_it(tmp_path):
    (folder := tmp_path / "series").mkdir()
    for n in range(7):
        Image.fromarray(pattern_image(110, 5 + n, 0.3, n)).save(folder / f"00{n}.png")
    rows = [f"{n if n % 2 else f'00{n}.PNG'},{500 + n**2},{(3 * n) % 7}" for n in range(7)]
    (folder / "series.csv").write_text("\n".join(["File,Temperature,Shelf", *rows]))
    study = run_study(folder, 1)
    assert [image.name for image in study.images] == [f"00{n}.png" for n in range(7)]
    along = {trend.feature: trend for trend in study.trends["Temperature"]}
    assert (along["width"].rho, along["length"].rho) == (1, -1)
    assert along["width"].p < 0.01 and study.trends["Shelf"][0].p > 0.05
    assert trend_statement(study).count("could be chance") == 1
    assert [each.key for each in default_axes(study)] == ["Temperature", "width"]


@pytest.mark.parametrize("count", [6, 12])
def test_trends_are_spearmans_and_trying_many_features_finds_no_more(count):
    random = np.random.default_rng(0)
    quantities, values = random.integers(5, size=count).tolist(), random.random(count).tolist()
    (alone,) = trends_along(quantities, {"a": values, "even": [1] * count})
    assert alone.rho == pytest.approx(stats.spearmanr(quantities, values).statistic)
    assert alone.p == pytest.approx(stats.spearmanr(quantities, values).pvalue, abs=0.05)
    noise = (dict(enumerate(random.random((8, count)).tolist())) for _ in range(100))
    assert sum(trends_along(quantities, each)[0].p <= 0.05 for each in noise) <= 10


def test_the_paper_preset_ranks_its_own_features_by_gini(small):
    ranking = run_study(small, 0.8, settings=replace(TopologySettings(), preset="paper")).ranking
    assert "stripe_pairs" in ranking.gini
    assert [ranking.gini[key] for key in ranking.order] == sorted(
        ranking.gini.values(), reverse=True
    )


def test_the_sample_study_is_12_simulated_conditions_of_7(tmp_path):
    folder = sofcview.sample_study(tmp_path / "sample", side=256)
    assert [len(list(each.iterdir())) for each in folder.iterdir() if each.is_dir()] == [7] * 12
    maze, stripes = sofcview.analyse_topology(
        [folder / name / "simulated_1.tif" for name in ("500C 0to1", "700C 3to1")]
    )
    assert maze.pattern.micrograph.simulated
    assert maze.features.values["width"] < 0.85 * stripes.features.values["width"]
    assert maze.features.values["small_arcs"] > 3 * stripes.features.values["small_arcs"]
