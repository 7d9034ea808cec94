document.getElementById("manifest").submit();
