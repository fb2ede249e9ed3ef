from django.urls import path

from procurement.api import specs

SPEC = "purchases/<int:purchase_id>/spec/"
VERSION = f"{SPEC}versions/<int:number>/"

patterns = [
    path("starter-specs/", specs.Starters.as_view(), name="starter_specs"),
    path("specs/", specs.Library.as_view(), name="specs"),
    path(f"{SPEC}draft/", specs.Draft.as_view(), name="spec_draft"),
    path(f"{SPEC}draft/import/", specs.DraftImport.as_view(), name="spec_import"),
    path(f"{SPEC}draft/pdf/", specs.Pdf.as_view(), name="spec_draft_pdf"),
    path(f"{SPEC}draft/yaml/", specs.Yaml.as_view(), name="spec_draft_yaml"),
    path(f"{SPEC}changes/", specs.Changes.as_view(), name="spec_changes"),
    path(f"{SPEC}comments/", specs.Comments.as_view(), name="spec_comments"),
    path(f"{SPEC}versions/", specs.Versions.as_view(), name="spec_versions"),
    path(VERSION, specs.Version.as_view(), name="spec_version"),
    path(f"{VERSION}pdf/", specs.Pdf.as_view(), name="spec_pdf"),
    path(f"{VERSION}yaml/", specs.Yaml.as_view(), name="spec_yaml"),
    path(f"{VERSION}reuse/", specs.Reuse.as_view(), name="spec_reuse"),
    path(f"{VERSION}releases/", specs.Releases.as_view(), name="model_releases"),
    path("model-releases/<int:release_id>/", specs.Release.as_view(), name="model_release"),
    path(
        "spec-comments/<int:comment_id>/resolution/",
        specs.Resolution.as_view(),
        name="comment_resolution",
    ),
]
