from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "bots.knowledge"

    def ready(self) -> None:
        # These need the models, which exist only by now.
        from bots import background, references
        from bots.knowledge import indexing
        from bots.knowledge.models import KnowledgeBase

        for job in (indexing.Reader, indexing.Embedder, indexing.Eraser):
            background.job(job().run)
        references.register(
            "knowledgeBase",
            lambda: KnowledgeBase.objects.values_list("slug", flat=True),
            "Add it under Knowledge bases.",
            lambda: [{"id": base.slug, "name": base.name} for base in KnowledgeBase.objects.all()],
        )
