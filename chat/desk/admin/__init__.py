from chat.desk.admin import analytics, conversations, inbox, results

__all__ = ["analytics", "conversations", "inbox", "results"]
