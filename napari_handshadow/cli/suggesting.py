"""``suggest`` and ``remove-shadow``, which use what the project has learned."""

from argparse import Namespace
from pathlib import Path

from ..project import Project, ProjectError, Status
from ..workflow.batch_by_path import chosen_deep
from ..workflow.batches.removal import remove_all
from ..workflow.batches.suggesting import suggest_all
from ..workflow.batches.workers import Workers
from ..workflow.clips.model import methods as clip_methods
from ..workflow.dataset import Dataset, NewProject, open_dataset
from ..workflow.labelling import task_of
from ..workflow.learning.deep_choice import checked_source, choose_deep, deep_choice, load_deep
from ..workflow.learning.learner import verdict
from ..workflow.learning.lessons import Learned, Tutor, project_at, start_from
from .console import conclude, opened, progress_bar, tell


def suggest(arguments: Namespace) -> int:
    if not arguments.task and arguments.learn_from:
        _create_like(arguments, arguments.learn_from[0])
    _check_for_new_project(arguments)
    with opened(arguments, may_begin=True) as dataset:
        project = dataset.project
        checked_method(dataset, arguments.method)
        choose_deep(project.path, deep := deep_for(project, arguments))
        for other in arguments.learn_from:
            tell(start_from(project, other))
        _use_method(dataset, arguments.method)
        if not project.settings.suggestions:
            tell("The editor will not show these while 'Start from a suggestion' is off.")
        learned = _learn(dataset, deep)
        with progress_bar("Suggesting") as progress:
            summary = suggest_all(dataset, learned, progress, workers_for(arguments))
    return conclude(summary, summary.failures)


def remove_shadow(arguments: Namespace) -> int:
    only = arguments.approved_only
    with opened(arguments, may_begin=not only) as dataset:
        project, learned = dataset.project, None
        if not only and any(i.status in (Status.NEW, Status.SUGGESTED) for i in dataset.items):
            learned = _learn(dataset, deep_for(project, arguments))
        with progress_bar("Removing shadows") as progress:
            summary = remove_all(
                dataset,
                arguments.out,
                learned,
                approved_only=only,
                progress=progress,
                workers=workers_for(arguments),
            )
    return conclude(summary, summary.failures)


def learned_for_drafts(dataset: Dataset) -> Learned | None:
    """For a command without deep options of its own."""
    return _learn(dataset, chosen_deep(dataset.project))


def checked_method(dataset: Dataset, method: str | None) -> str:
    """``method``, or the project's own."""
    offered = _methods(dataset)
    if method is None:
        setting, names = next(iter(offered.items()))
        own = getattr(dataset.project.settings, setting)
        return own if own in names else "auto"
    if not any(method in names for names in offered.values()):
        _check_method(task_of(dataset.project.labelled) if dataset.photos else "clip", method)
    return method


def _use_method(dataset: Dataset, method: str | None) -> None:
    for setting, offered in _methods(dataset).items():
        if method in offered and method != getattr(dataset.project.settings, setting):
            dataset.project.configure(**{setting: method})
            scope = " for clips" if setting == "clip_method" else ""
            tell(f"This project's method{scope} is now {method}.")


def _methods(dataset: Dataset) -> dict[str, list[str]]:
    """For its photos and for its clips, by the setting that holds the choice."""
    offered = {"method": _offered(task_of(dataset.project.labelled))} if dataset.photos else {}
    return offered | ({"clip_method": _offered("clip")} if dataset.clips else {})


def _offered(kind: str) -> list[str]:
    """``kind`` is a task, or "clip"."""
    from ..suggesters.methods import methods_for

    return list(clip_methods() if kind == "clip" else methods_for(kind))


def deep_for(project: Project, arguments: Namespace) -> str | None:
    """What the options ask for or, without any, what this user chose for the project before."""
    source: str | None
    if arguments.deep or arguments.deep_model:
        source = checked_source(arguments.deep_model)
    else:
        source = None if arguments.deep is False else deep_choice(project.path)
    if source:
        load_deep(source)
    return source


def workers_for(arguments: Namespace) -> Workers:
    return Workers(arguments.jobs, arguments.scheduler)


def _check_method(kind: str, method: str) -> None:
    if method not in (offered := _offered(kind)):
        raise ProjectError(f"The methods for {kind}s are {', '.join(offered)}, not {method}.")


def _check_for_new_project(arguments: Namespace) -> None:
    """Before it is made: a project for shadows would stand in the way of ``--task hand``."""
    try:
        if arguments.method:
            open_dataset(arguments.source, arguments.project, clip=arguments.clip).project.close()
    except NewProject as new:
        if new.is_clips:
            _check_method("clip", arguments.method)
            return
        try:
            _check_method(arguments.task or "shadow", arguments.method)
        except ProjectError as error:
            raise ProjectError(f"{error} --task says what a new project labels.") from error


def _create_like(arguments: Namespace, other: Path) -> None:
    with Project(project_at(other)) as teacher:
        classes = teacher.labelled
    open_dataset(arguments.source, arguments.project, classes, arguments.clip).project.close()


def _learn(dataset: Dataset, deep: str | None) -> Learned | None:
    project = dataset.project
    if project.settings.method != "auto" or not dataset.photos:
        return None
    tutor = Tutor(project.path)
    with progress_bar("Learning") as progress:
        learned = tutor.teach(deep, progress=progress)
    for notice in [*tutor.notices, *([verdict(learned)] if learned or deep else [])]:
        tell(notice)
    return learned
