from django.urls import path

from procurement.views import specs

patterns = [
    path("purchases/<int:purchase_id>/spec/", specs.spec, name="spec"),
    path("purchases/<int:purchase_id>/spec/edit/", specs.edit, name="spec_edit"),
    path("purchases/<int:purchase_id>/spec/publish/", specs.publish, name="spec_publish"),
    path("purchases/<int:purchase_id>/spec/<int:number>/", specs.spec, name="spec_version"),
]
