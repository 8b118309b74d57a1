from django.urls import path

from chat.transports import pages

urlpatterns = [
    path("chat/<str:bot_id>", pages.chat_page, name="chat-page"),
    path("widget.js", pages.widget_script, name="widget"),
]
