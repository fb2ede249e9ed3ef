from django.urls import path

from pilots.views import annexes

urlpatterns = [
    path("", annexes.annex, name="annex"),
    path("send/", annexes.send, name="annex_send"),
    path("pdf/", annexes.download, {"suffix": "pdf"}, name="annex_pdf"),
    path("docx/", annexes.download, {"suffix": "docx"}, name="annex_docx"),
]
