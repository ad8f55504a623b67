"""Did this rewrite keep the facts, and how sure may I be?"""
