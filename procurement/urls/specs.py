from django.urls import path

from procurement.views import spec_versions, specs

SPEC = "purchases/<int:purchase_id>/spec/"

patterns = [
    path(SPEC, spec_versions.spec, name="spec"),
    path(f"{SPEC}edit/", specs.edit, name="spec_edit"),
    path(f"{SPEC}replace/", specs.replace, name="spec_replace"),
    path(f"{SPEC}publish/", specs.publish, name="spec_publish"),
    path(f"{SPEC}compare/", spec_versions.compare, name="spec_compare"),
    path(f"{SPEC}draft/", spec_versions.preview, name="spec_preview"),
    path(f"{SPEC}draft/pdf/", spec_versions.pdf, name="spec_draft_pdf"),
    path(f"{SPEC}draft/yaml/", spec_versions.yaml, name="spec_draft_yaml"),
    path(f"{SPEC}<int:number>/", spec_versions.spec, name="spec_version"),
    path(f"{SPEC}<int:number>/pdf/", spec_versions.pdf, name="spec_pdf"),
    path(f"{SPEC}<int:number>/yaml/", spec_versions.yaml, name="spec_yaml"),
    path(f"{SPEC}<int:number>/reuse/", spec_versions.reuse, name="spec_reuse"),
    path(f"{SPEC}<int:number>/releases/", spec_versions.releases, name="spec_releases"),
    path("model-releases/<int:release_id>/untie/", spec_versions.untie, name="release_untie"),
    path("spec-comments/<int:comment_id>/resolve/", spec_versions.resolve, name="comment_resolve"),
]
